"""Finds and starts Chromium or an Electron app, and opens a context in it."""
