"""Writes the steps of the mouse and the window, alike for a finding's test and a suite's."""

from agent_test.codegen.dialects import Code, Dialect, Value
from agent_test.model.steps import Step, pixel_pair, window_size


def pointer_code(
    step: Step, dialect: Dialect, element: Code, onto: Code | None, **options: Value
) -> Code:
    """A click of any kind, a hover or a drag. `onto` is the element of the step's `to`."""
    if step.action == "drag" and onto is None:
        # With no point of its own it starts near the corner, as a test cannot know the middle.
        (left, top), (right, down) = step.at or (8, 8), pixel_pair(step.value or "") or (0, 0)
        options |= {"sourcePosition": {"x": left, "y": top}, "force": True}
        options["targetPosition"] = {"x": left + right, "y": top + down}
    elif step.at:
        name = "sourcePosition" if step.action == "drag" else "position"
        options[name] = {"x": step.at[0], "y": step.at[1]}
    if step.action == "drag":
        return dialect.method(element, "dragTo", onto or element, **options, steps=8)
    if step.action == "rightclick":
        return dialect.method(element, "click", button="right", **options)
    return dialect.method(element, step.action, **options)


def resize_code(step: Step, dialect: Dialect, page: str) -> Code:
    width, height = window_size(step.value or "") or (1280, 800)
    return dialect.method(page, "setViewportSize", {"width": width, "height": height})
