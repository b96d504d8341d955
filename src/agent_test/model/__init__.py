"""The data that all packages share. Nothing here opens a browser or writes a file."""
