"""The queue, the reviewers' decisions, and what they do to an alignment."""
