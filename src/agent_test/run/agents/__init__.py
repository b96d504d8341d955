"""A run's testers and reviewers: their phases, their jobs, and the checking of their results."""
