"""Runs one agent stage alone, from JSON cases. `docs/stage-tests.md` describes the format."""
