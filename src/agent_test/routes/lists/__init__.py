"""Reads the lists of routes that users give."""
