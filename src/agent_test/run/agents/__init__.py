"""The jobs of a run's testers and reviewers, and the checking of their results."""
