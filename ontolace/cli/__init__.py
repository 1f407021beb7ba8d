"""The command line, a thin layer over Workspace."""
