"""Chromium's switches that make a load or a screenshot cheaper, and that no page can tell."""

import shutil

_SHARED_MEMORY = "/dev/shm"
_ROOMY_BYTES = 2**30

KEEP_FRAMES = "RenderDocument:level/crashed-frame"  # a new document keeps its frame and compositor
CHEAPER = ("--disable-smooth-scrolling",)


def costly_defaults() -> list[str]:
    """Playwright keeps shared memory in files, as a container may have little of the real kind."""
    try:
        is_roomy = shutil.disk_usage(_SHARED_MEMORY).free >= _ROOMY_BYTES
    except OSError:
        return []
    return ["--disable-dev-shm-usage"] if is_roomy else []
