"""Many alignments as one network: clusters of equivalent entities, and routes between ontologies."""
