"""Config, state and the other files on disk."""
