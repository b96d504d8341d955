"""agent-test. The command line, its files and `agent_test.api` are public; all else is private."""

# The one place for the version. After changing it, run scripts/manifests.
__version__ = "0.2.0"
