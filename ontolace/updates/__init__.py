"""New releases: differences, updates, their reports, and going back to an earlier run."""
