"""Pictures as self-contained SVG, made from plain data."""
