"""Records and rules. Nothing here opens a browser or writes a file."""
