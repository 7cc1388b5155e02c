"""Beam search, sampling and rollouts, over a generator's step function."""
