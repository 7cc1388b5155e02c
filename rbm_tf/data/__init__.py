"""Reading users' files, splitting them and batching them."""
