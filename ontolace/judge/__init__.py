"""Asks a language model about pairs: the prompt, the ways to reach a model, and reading its answer."""
