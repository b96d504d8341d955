"""`agent-test browser-test`: a request in plain words, planned and worked as test cases."""
