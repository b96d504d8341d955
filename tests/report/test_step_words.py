import pytest

from agent_test.model.steps import Locator, Step
from agent_test.report.step_words import in_words

NAME = Locator(role="textbox", name="Name", dialog="New boat")
CARD = Locator(role="generic", name="Ada")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (
            Step(action="fill", locator=NAME, value="Ada"),
            'Type "Ada" into the "Name" field in the dialog "New boat"',
        ),
        (Step(action="fill", locator=Locator(label="Name"), value=""), 'Clear the "Name" field'),
        (
            Step(action="select", locator=Locator(role="combobox", name="Size"), value="L"),
            'Choose "L" in the "Size" dropdown',
        ),
        (
            Step(action="click", locator=Locator(role="generic", css="div > .x"), manner="twice"),
            "Click the unnamed element (div > .x) twice, at the pace of a double click",
        ),
        (Step(action="drag", locator=CARD, value="0,-40"), 'Drag "Ada" 40 pixels up'),
        (Step(action="click", target='button "Old"'), 'Click button "Old"'),
        (Step(action="click-backdrop"), "Click beside the dialog"),
        (Step(action="scroll"), "Scroll to the end"),
        (Step(action="wait", value="1.5"), "Wait 1.5 s"),
        (Step(action="request", target="GET /boats"), "Send GET /boats"),
    ],
)
def test_a_step_reads_as_a_person_would_say_it(step, words):
    assert in_words(step) == words
