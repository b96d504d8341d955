"""Writes steps as Playwright code."""
