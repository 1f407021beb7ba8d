"""New releases: what carries over from one run to the next, and the report of what changed."""
