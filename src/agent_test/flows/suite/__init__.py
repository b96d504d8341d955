"""`suite`: makes a Playwright suite, and keeps it green."""
