"""The networks that write paraphrases."""
