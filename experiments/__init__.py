"""Runs the rows of the paper's tables, and writes them into docs/results.md."""
