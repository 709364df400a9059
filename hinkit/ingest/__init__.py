"""From tables, manifests and recipes to a network."""
