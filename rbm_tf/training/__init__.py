"""The stages, the loop that runs them, and their summaries."""
