"""The assertions on how a page looks: design tokens, and visual baselines."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageChops, UnidentifiedImageError

from agent_test.browser.appearance import compare_styles, masked_screenshot
from agent_test.browser.tab import Tab
from agent_test.config.files import make_folder, write_bytes
from agent_test.model.errors import BadInput
from agent_test.model.observation import AssertionResult
from agent_test.model.text import counted
from agent_test.scenarios.model import Token, TokenCheck, VisualCheck

_MAX_MISMATCHES = 8
_TOLERANCE = 12  # of 255, in any channel: what smoothing makes of one and the same edge
_TRIES_UNTIL_STABLE = 5


async def check_tokens(tab: Tab, check: TokenCheck) -> AssertionResult:
    place = check.locator.describe() if check.locator else "the page"
    properties = () if check.expected else check.properties
    question = {
        "expected": [[name, token.name, token.value] for name, token in check.expected.items()],
        "allowed": {
            name: [t.value for t in check.tokens if _may_be_value_of(t, name)]
            for name in properties
        },
    }
    answer = await compare_styles(tab, check.locator, question)
    if answer is None:
        return AssertionResult(False, f"nothing visible matches {place}")
    if answer["unknown"]:
        raise BadInput(f"{answer['unknown'][0]} is not a CSS property.")
    if not answer["compared"]:
        return AssertionResult(False, f"nothing in {place} uses {' or '.join(properties)}")
    mismatches = sorted(answer["strays"], key=lambda each: -each["count"])
    lines = [
        f"{each['property']} of {each['where']}"
        + (f" and {each['count'] - 1} more" if each["count"] > 1 else "")
        + f" is {each['actual']}, "
        + (f"but {each['token']} is {each['wanted']}" if each["token"] else "which is no token")
        for each in mismatches[:_MAX_MISMATCHES]
    ]
    if len(mismatches) > _MAX_MISMATCHES:
        lines.append(f"and {len(mismatches) - _MAX_MISMATCHES} more values")
    agreed = f"{counted(answer['compared'], 'style')} of {place} agree with the tokens"
    if len(mismatches) > 1:
        lines.insert(0, f"{len(mismatches)} values in {place} match no token:")
    return AssertionResult(not mismatches, "\n".join(lines) or agreed)


def _may_be_value_of(token: Token, property_: str) -> bool:
    """A font weight of 700 is no z-index, though CSS would take it for one."""
    own = {"fontWeight": "font-weight", "fontFamily": "font-family", "fontSize": "font-size"}
    return own.get(token.type, property_) == property_


@dataclass(frozen=True)
class VisualComparison:
    """The result of comparing a screenshot with its baseline."""

    checked: AssertionResult
    pictures: dict[str, bytes] = field(default_factory=dict)  # "actual", "expected" and "diff"


@dataclass
class Baselines:
    """The folder of baseline screenshots. With `update`, each is saved anew."""

    folder: Path
    update: bool = False

    async def check(self, tab: Tab, check: VisualCheck, secrets: Sequence[str]) -> VisualComparison:
        path = self.folder / f"{check.name}.png"
        is_new = self.update or not path.exists()
        earlier = None
        # A baseline of a page that is still moving would never be matched again.
        for _ in range(_TRIES_UNTIL_STABLE if is_new else 1):
            picture = await masked_screenshot(
                tab, secrets, check.locator, masks=check.masks, full_page=check.full_page
            )
            if picture is None:
                place = check.locator.describe() if check.locator else "the page"
                return VisualComparison(
                    AssertionResult(False, f"{place} is not one visible element")
                )
            if not is_new:
                return compare(picture, path, check.max_diff)
            if picture == earlier:
                make_folder(self.folder)
                write_bytes(path, picture)
                return VisualComparison(
                    AssertionResult(None, f"saved as the baseline {path}; look at it")
                )
            earlier = picture
        return VisualComparison(
            AssertionResult(False, "the page keeps moving; name what moves under mask")
        )


def compare(picture: bytes, baseline: Path, max_diff: float) -> VisualComparison:
    try:
        with Image.open(baseline) as opened:
            expected = opened.convert("RGB")
    except (OSError, UnidentifiedImageError, Image.DecompressionBombError):
        raise BadInput(
            f"{baseline} is not an image. Save it again with --update-baselines."
        ) from None
    actual = Image.open(io.BytesIO(picture)).convert("RGB")
    size = (max(actual.width, expected.width), max(actual.height, expected.height))
    red, green, blue = ImageChops.difference(actual, expected).split()
    distance = ImageChops.lighter(red, ImageChops.lighter(green, blue))
    changed = Image.new("L", size, 255)  # what only one of the two covers has changed too
    changed.paste(distance.point(lambda level: 255 * (level > _TOLERANCE)))
    count = changed.histogram()[255]
    part = count / (size[0] * size[1])
    evidence = f"{counted(count, 'pixel')} ({part:.2%}) differ from {baseline.name}"
    if actual.size != expected.size:
        evidence += ": it is {}x{}, and was {}x{}".format(*actual.size, *expected.size)
    elif part <= max_diff:
        return VisualComparison(AssertionResult(True, evidence))
    diff = Image.new("RGB", size, "white")
    diff.paste(actual.convert("L").point(lambda level: 190 + level // 4))
    diff.paste("#e00000", mask=changed)
    diff.save(drawn := io.BytesIO(), "PNG")
    pictures = {"diff": drawn.getvalue(), "actual": picture, "expected": baseline.read_bytes()}
    return VisualComparison(AssertionResult(False, evidence), pictures)
