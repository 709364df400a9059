"""Exploring a network in Neo4j Browser: the guide, its server, and results to browse."""
