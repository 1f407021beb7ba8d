"""The main job, from two ontologies to a published run."""
