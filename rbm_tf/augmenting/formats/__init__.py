"""Each format yields labelled examples, and writes new ones back."""
