"""agent-test. Its public interface is the command line and its files; every module is private."""

__version__ = "0.1.0"
