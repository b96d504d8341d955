"""Repairs the locators and waits of failing tests, and leaves a real regression red."""
