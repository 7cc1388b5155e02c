"""Paraphrase generation with deep reinforcement learning."""

__version__ = "0.1.0"
