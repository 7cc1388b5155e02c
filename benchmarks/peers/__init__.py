"""Measurements of other toolkits, run in an environment of their own."""
