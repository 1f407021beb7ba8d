"""Many alignments as one graph: clusters of equivalent classes, and translating ids."""
