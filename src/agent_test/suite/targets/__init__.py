"""The apps that suites are made for: `*.target.yaml` and its commands."""
