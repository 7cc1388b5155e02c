"""Rewards, rank rescaling and losses."""
