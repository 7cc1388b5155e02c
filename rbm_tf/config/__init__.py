"""Typed settings, presets and overrides."""
