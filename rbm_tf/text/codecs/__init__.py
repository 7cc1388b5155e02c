"""Each network's way from text to its own ids, and back."""
