"""`--record`: keeps what each way showed, so that a later run can be compared with it."""

import asyncio
import io
import lzma
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from agent_test.compare.viewer import Played, TabViewer
from agent_test.config.files import make_folder, write_bytes
from agent_test.model.errors import BadInput
from agent_test.model.fingerprints import long_digest
from agent_test.model.record import Record
from agent_test.model.sights import Part, Sight
from agent_test.model.steps import Step, rebased
from agent_test.sweep.step_log import key_of_way

SUFFIX = ".json.xz"


class RecordedWay(Record):
    """Steps, and their sights in two plays. What those disagree on changes by itself."""

    steps: list[Step]
    plays: tuple[list[Sight], list[Sight]]

    @cached_property
    def key(self) -> str:
        return key_of_way(self.steps)


class RouteRecording(Record):
    """The file of one route."""

    version: Literal[1] = 1
    tested_at: str = Field(description="Of the sweep whose ways these are.")
    ways: list[RecordedWay] = Field(default_factory=list)


@lru_cache(maxsize=3)
def _read(path: Path, _changed_at: int) -> RouteRecording:
    try:
        return RouteRecording.model_validate_json(lzma.decompress(path.read_bytes()))
    except (lzma.LZMAError, ValidationError):
        raise BadInput(
            f"{path} is damaged, or from a later release. Make the run with --record again."
        ) from None


def read_recording(folder: Path, slug: str) -> RouteRecording | None:
    path = folder / f"{slug}{SUFFIX}"
    return _read(path, path.stat().st_mtime_ns) if path.is_file() else None


def write_recording(folder: Path, slug: str, recording: RouteRecording) -> None:
    make_folder(folder)
    packed = lzma.compress(recording.model_dump_json().encode(), preset=1)
    write_bytes(folder / f"{slug}{SUFFIX}", packed)


def copy_recording(folder: Path, slug: str, to: Path, as_slug: str) -> None:
    """One route's, if it has one, with its pictures."""
    if recording := read_recording(folder, slug):
        write_recording(to, as_slug, recording)
        names = {Path(sight.picture).name for way in recording.ways for sight in way.plays[1]}
        for name in (each for each in names if (folder / each).is_file()):
            write_bytes(to / name, (folder / name).read_bytes(), durable=False)


async def record_way(
    way: Sequence[Step], steady: TabViewer, natural: TabViewer, folder: Path
) -> RecordedWay:
    natural.pictures = []
    first, second = await asyncio.gather(steady.play(way), natural.play(way))
    make_folder(folder)
    for sight, picture in zip(second.sights, natural.pictures, strict=False):
        if picture:
            sight.picture = f"{long_digest(picture.hex())}.webp"
            if not (folder / sight.picture).exists():
                small = await asyncio.to_thread(_as_webp, picture)
                write_bytes(folder / sight.picture, small, durable=False)
    steps = [rebased(each, "") for each in way]
    return RecordedWay(steps=steps, plays=(first.sights, second.sights))


def _as_webp(picture: bytes) -> bytes:
    from PIL import Image  # slow to import

    small = io.BytesIO()
    Image.open(io.BytesIO(picture)).convert("RGB").save(small, "WEBP", quality=70, method=0)
    return small.getvalue()


class RecordedViewer:
    """Answers for a base that no longer runs."""

    def __init__(self, folder: Path, slugs: Sequence[str]) -> None:
        self._folder, self._slugs = folder, slugs
        self._turn = 0
        self._last: Sight | None = None

    async def start_afresh(self) -> None:
        self._turn = 1 - self._turn

    async def play(self, way: Sequence[Step]) -> Played:
        key = key_of_way(way)
        recordings = filter(None, (read_recording(self._folder, slug) for slug in self._slugs))
        ways = (each for recording in recordings for each in recording.ways)
        found = next((each for each in ways if each.key.startswith(key)), None)
        if found is None:
            return Played([], set(), [])
        self._last = next(reversed(found.plays[1][: len(way)]), None)
        sights = [replace(each, picture="") for each in found.plays[self._turn][: len(way)]]
        return Played(sights, set(), [])

    async def picture(self, part: Part | None, near: Part | None) -> bytes | None:
        from PIL import Image, ImageDraw  # slow to import

        if not (self._last and (path := self._folder / Path(self._last.picture).name).is_file()):
            return None
        stream = io.BytesIO()
        with Image.open(path) as image:
            if part:
                left, top, width, height = part.box
                top -= self._last.scrolled
                box = left - 6, top - 6, left + width + 6, top + height + 6
                ImageDraw.Draw(image).rounded_rectangle(box, 6, outline="#ff0050", width=3)
            image.save(stream, "PNG")
        return stream.getvalue()
