"""The experiments of the papers that hinkit implements, and their reports."""
