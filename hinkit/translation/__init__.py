"""Translating long meta-paths into short ones."""
