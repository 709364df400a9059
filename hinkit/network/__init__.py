"""Schemas, meta-paths, networks and the views that hide held-out pairs."""
