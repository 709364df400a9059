"""Scoring meta-paths, and pairing long ones with short ones."""
