"""Counts and instances of the walks along a meta-path."""
