"""What all commands share: their option groups, and how they run at a terminal."""
