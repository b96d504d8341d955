"""The agents' browser. The hook and the client load this package, so it imports nothing.

Start from `sessions.Sessions`, `verbs.VERBS`, `replies.Reply` and `record.SessionRecord`.
"""
