"""The read-only policy: pure functions from a request or a socket message to a verdict."""

from agent_test.core.policy.judge import Policy, carries_credentials, judge_message, judge_request

__all__ = ["Policy", "carries_credentials", "judge_message", "judge_request"]
