"""The command line: the list of commands, and the exit code for each kind of error."""
