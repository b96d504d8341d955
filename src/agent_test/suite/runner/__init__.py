"""Runs a generated suite under its real test runner."""
