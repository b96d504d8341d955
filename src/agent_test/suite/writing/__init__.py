"""Writes the files of a suite."""
