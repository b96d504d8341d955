"""Runs YAML scenarios."""
