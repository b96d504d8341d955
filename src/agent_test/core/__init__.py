"""Records and rules, with no I/O."""
