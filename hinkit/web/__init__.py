"""The explorer and the HTTP API: thin shells over the Python API."""
