"""Finds passwords, keys and tokens, and masks them."""
