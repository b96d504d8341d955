"""`agent-test replay`: takes one finding's steps again."""
