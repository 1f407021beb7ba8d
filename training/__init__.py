"""Trains the weights that the package ships. docs/model.md says how to run it."""
