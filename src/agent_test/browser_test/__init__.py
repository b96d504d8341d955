"""`agent-test browser-test`: a request in plain words, planned and run as test cases."""
