"""The primitives that the models are built from."""
