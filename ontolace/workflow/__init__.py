"""The stages in order, behind one Workspace."""
