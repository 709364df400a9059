"""Speed and accuracy, measured against peers. Run one with `python -m benchmarks.NAME`."""
