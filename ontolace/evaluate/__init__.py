"""Scoring an alignment against a reference."""
