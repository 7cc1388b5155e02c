"""What a run has to do, worked out without TensorFlow."""
