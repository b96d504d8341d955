"""`agent-test suite explore`: finds the journeys that can become tests."""
