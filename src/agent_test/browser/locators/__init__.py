"""Chooses the Playwright locator for an element."""
