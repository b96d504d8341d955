"""Finds the user's app, and starts it if it is not running."""
