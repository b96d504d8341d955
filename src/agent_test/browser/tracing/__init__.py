"""Playwright traces of a tab's steps, with no secret in them."""
