"""The guarded browser: the only importer of Playwright."""
