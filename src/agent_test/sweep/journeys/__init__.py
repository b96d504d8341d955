"""Journeys: short sequences through the controls that the sweep has used one at a time."""
