"""Text to tokens to ids and back, all inside the TensorFlow graph."""
