"""The portability report: runs the benchmark programs, and draws their results."""
