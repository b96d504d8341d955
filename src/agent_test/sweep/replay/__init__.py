"""Plays a finding's steps again in a fresh context, to confirm and minimize it."""
