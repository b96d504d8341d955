"""What a run tells its user: terminal output and report files."""
