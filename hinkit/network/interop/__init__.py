"""Networks to and from the graphs of other libraries."""
