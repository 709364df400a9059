"""Meta-paths and reasons, put into words."""
