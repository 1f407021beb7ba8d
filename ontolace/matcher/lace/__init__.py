"""Lace, the default method."""
