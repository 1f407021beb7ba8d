"""Frozen values and the few pure functions that every stage shares."""
