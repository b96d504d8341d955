"""The jobs of a generated suite: planning it, recording its scenarios, repairing its tests."""
