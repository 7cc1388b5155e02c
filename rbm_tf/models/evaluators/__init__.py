"""The networks that judge pairs."""
