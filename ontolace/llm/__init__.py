"""A language model that answers the review queue."""
