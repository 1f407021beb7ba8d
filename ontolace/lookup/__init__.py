"""Finds the classes that free strings name: an index for each version, and a search that copes with mess."""
