"""Prices, as Claude Code gave them for each model when it was asked on the scripted API."""

import pytest

from agent_test.agents.cost import price_of


@pytest.mark.parametrize(
    ("model", "usd"),
    [
        ("haiku", 0.1),
        ("claude-haiku-4-5-20251001", 1),
        ("claude-sonnet-4-5[1m]", 3),
        ("claude-opus-5", 5),
        ("claude-opus-5-6", 4),
    ],
)
def test_a_model_is_priced_by_its_id(model, usd):
    usage = {"input_tokens": 500_000, "output_tokens": 100_000}
    assert price_of(usage, model) == pytest.approx(usd)


def test_an_unknown_model_of_a_cheap_family_is_taken_to_be_dear():
    usage = {"input_tokens": 1000}
    assert price_of(usage, "claude-haiku-9") == price_of(usage, "claude-fable-5")
