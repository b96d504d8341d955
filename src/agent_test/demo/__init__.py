"""A small back office with planted faults: something to test before one's own app."""

from agent_test.demo.app import DemoApp
from agent_test.demo.faults import FAULTS, Fault
from agent_test.demo.sessions import PASSWORD, USERNAME

__all__ = ["FAULTS", "PASSWORD", "USERNAME", "DemoApp", "Fault"]
