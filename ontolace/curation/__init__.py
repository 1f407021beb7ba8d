"""A curator's own SSSOM file: taking it in, writing decisions into it, and checking it."""
