"""The read-only policy: pure functions from a request or a socket message to a verdict.

It has three stages. `posts`, `sockets`, `graphql` and `streamlit` parse what is sent into calls,
with no opinion of them. `classify` gives each call its effect, by the evidence that it reads, and
`gets` does so for a GET. `judge` decides, by the mode and the user's rules.
"""

from agent_test.policy.judge import Policy, carries_credentials, judge_message, judge_request

__all__ = ["Policy", "carries_credentials", "judge_message", "judge_request"]
