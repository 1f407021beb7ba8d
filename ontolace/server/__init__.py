"""The HTTP server: lookups, reconciliation for OpenRefine, stored mappings, and matching for MELT."""
