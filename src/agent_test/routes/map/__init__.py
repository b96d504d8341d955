"""ROUTE_MAP.md, and what the user's edits to it mean."""
