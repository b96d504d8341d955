"""Settings, the files that users write, and safe ways to write files."""
