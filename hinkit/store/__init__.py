"""The graph database that people query and browse."""
