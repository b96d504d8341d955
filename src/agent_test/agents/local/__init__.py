"""The user's own model command as an agent: it reads text and writes text."""
