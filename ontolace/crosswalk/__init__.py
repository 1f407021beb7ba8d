"""`crosswalk`: every code of one classification, placed in another."""
