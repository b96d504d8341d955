"""Which of a route's screenshots a reviewer sees, and how they are shared among reviewers."""

import hashlib
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageChops

MAX_PER_REVIEWER = 30
SLICE = 25
_TOO_FEW = 2
MAX_PIXELS = 2000  # on a side: the API refuses more in a request with many pictures

_SKETCH = (160, 100)  # cells
_FAINT = 12  # of 255
_FEW_CELLS = 100
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
# It shows the app's first page, whatever the route, so its faults would be reported on every one.
_SIGNED_IN = "00-login-success"


@dataclass
class ReviewImage:
    """A screenshot to review, which also stands for any that are identical to it."""

    path: Path  # the file to look at, which has the screenshot's name but may be a smaller copy
    duplicates: list[str] = field(default_factory=list)  # the names of screenshots just like it

    @property
    def names(self) -> list[str]:
        return [self.path.name, *self.duplicates]


def distinct_images(
    folder: Path, copies: Path, routine: Mapping[str, bool] = {}
) -> list[ReviewImage]:
    """Returns the distinct screenshots, by name. Large ones are scaled down into `copies`.

    Those in `routine` are left out if it calls them useless, or if they look like another.
    """
    by_content: dict[bytes, ReviewImage] = {}
    sketches: list[Image.Image] = []
    for path in sorted(folder.glob("*")):
        if path.suffix.lower() not in _SUFFIXES or path.stem == _SIGNED_IN or path.is_symlink():
            continue
        if not routine.get(path.name, True):
            continue
        try:
            with Image.open(path) as opened:
                image = opened.convert("RGB")
        except (OSError, ValueError, Image.DecompressionBombError):
            continue  # such as one that a killed run left half written
        content = hashlib.sha256(repr(image.size).encode() + image.tobytes()).digest()
        if content in by_content:
            by_content[content].duplicates.append(path.name)
            continue
        sketch = image.convert("L").resize(_SKETCH, Image.Resampling.BOX)
        if path.name in routine and any(_look_alike(sketch, each) for each in sketches):
            continue
        sketches.append(sketch)
        by_content[content] = ReviewImage(path)
        if max(image.size) > MAX_PIXELS:
            copies.mkdir(parents=True, exist_ok=True)
            image.thumbnail((MAX_PIXELS, MAX_PIXELS))
            image.save(copies / path.name)
            by_content[content].path = copies / path.name
    return list(by_content.values())


def _look_alike(one: Image.Image, other: Image.Image) -> bool:
    """They may differ by a focus ring, a tick or a typed word, but not by a menu or other rows."""
    return sum(ImageChops.difference(one, other).histogram()[_FAINT:]) <= _FEW_CELLS


def cut_into_slices(pictures: Sequence[ReviewImage]) -> list[list[ReviewImage]]:
    """Shares the screenshots among reviewers.

    A phase, the `NN` that a name begins with, is split only if it is too large by itself.
    """
    if len(pictures) <= MAX_PER_REVIEWER:
        return [list(pictures)] if pictures else []
    slices: list[list[ReviewImage]] = [[]]
    for _, phase in itertools.groupby(pictures, key=lambda picture: picture.path.name[:2]):
        for part in _even_parts(list(phase)):
            if len(slices[-1]) + len(part) > MAX_PER_REVIEWER:
                slices.append([])
            slices[-1] += part
    if len(slices[0]) <= _TOO_FEW:  # the landing picture alone has nothing to be compared with
        slices[:2] = _even_parts(slices[0] + slices[1])
    return slices


def _even_parts(phase: list[ReviewImage]) -> list[list[ReviewImage]]:
    count = 1 if len(phase) <= MAX_PER_REVIEWER else math.ceil(len(phase) / SLICE)
    edges = [len(phase) * index // count for index in range(count + 1)]
    return [phase[start:end] for start, end in itertools.pairwise(edges)]
