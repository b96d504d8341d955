"""The generated Playwright suite: planning, generating, running and healing it."""
