"""A suite's plan: its rules, plan.md and plan.json."""
