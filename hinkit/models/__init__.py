"""Recommenders, one to a file."""
