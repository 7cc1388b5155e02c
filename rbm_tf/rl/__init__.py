"""Rewards, rank rescaling, the curriculum, schedules and losses."""
