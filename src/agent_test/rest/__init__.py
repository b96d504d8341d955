"""Tests a REST or GraphQL API. Only `client.py` sends anything, and it asks the policy first."""
