"""The walk of one route, and the replay of what it finds."""
