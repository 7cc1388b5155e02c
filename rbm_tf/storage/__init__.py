"""The model directory: weights, checkpoints, format version and lock."""
