"""What reviewers see and decide: the queue, the decisions and the hierarchies."""
