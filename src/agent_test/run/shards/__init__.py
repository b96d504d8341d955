"""`agent-test merge`: joins the shards of a run."""
