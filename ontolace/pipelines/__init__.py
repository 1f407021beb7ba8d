"""The jobs: each calls the stages in order, and those that make a run end in ``finish``."""
