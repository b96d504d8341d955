"""What all commands share: `Command`, options and their flags, and the terminal adapter."""
