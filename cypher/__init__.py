"""Cypher templates, one to a file."""
