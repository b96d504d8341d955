"""The JSON protocol through which a host, such as Claude Code, drives a command."""
