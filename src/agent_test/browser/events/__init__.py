"""Collects what a page does after a step, and waits until it has finished."""
