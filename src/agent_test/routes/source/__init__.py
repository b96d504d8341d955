"""Routes from an app's source code, which is parsed and never run."""
