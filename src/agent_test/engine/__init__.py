"""Opens an app in a guarded browser, signs in, and plays steps."""
