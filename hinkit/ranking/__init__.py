"""The one top-k, and the metrics of a ranked list."""
