"""Metrics, reports and human ratings."""
