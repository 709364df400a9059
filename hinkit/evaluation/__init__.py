"""Protocols and significance, for recommenders and translators."""
