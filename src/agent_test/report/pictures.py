"""Screenshots for a page: inside it, so that it can be sent alone, or linked."""

import base64
import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from agent_test.config.output_folder import OutputFolder


@dataclass(frozen=True)
class Picture:
    """`source` needs no escaping."""

    source: str
    is_blank: bool = False


def picture_in(folder: OutputFolder, name: str | None, *, embed: bool) -> Picture | None:
    path = folder.inside(name)
    if path is None:
        return None
    linked = "../" + quote(path.relative_to(folder.root).as_posix(), errors="replace")
    return (embedded(path) if embed else None) or Picture(linked)


def embedded(path: Path) -> Picture | None:
    return _encoded(path, path.stat().st_mtime_ns) if path.is_file() else None


@lru_cache(maxsize=250)
def _encoded(path: Path, _changed_at: int) -> Picture | None:
    """Kept, as a run writes its report again and again."""
    from PIL import Image

    small = io.BytesIO()
    try:
        with Image.open(path) as picture:
            picture.convert("RGB").save(small, "WEBP", quality=75, method=1)
            is_blank = picture.getcolors(1) is not None
    except (OSError, ValueError, KeyError):
        return None
    data = base64.b64encode(small.getvalue()).decode()
    return Picture(f"data:image/webp;base64,{data}", is_blank)
