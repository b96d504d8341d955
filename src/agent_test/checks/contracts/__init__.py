"""What a widget's purpose promises: a sort orders, a filter narrows, a count agrees."""

from agent_test.checks.symptom import Check

CHECKS: tuple[Check, ...] = ()
