"""`agent-test run`: its phases, its state, and shards and clusters."""
