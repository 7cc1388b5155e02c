"""Adds paraphrases to a file of labelled examples."""
