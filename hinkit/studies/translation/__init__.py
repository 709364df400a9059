"""The experiments of the paper on meta-path translation."""
