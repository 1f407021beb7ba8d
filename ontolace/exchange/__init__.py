"""Mapping files in and out."""
