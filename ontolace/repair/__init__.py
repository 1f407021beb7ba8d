"""Finds the mappings that make a merge incoherent, and chooses which of them to remove."""
