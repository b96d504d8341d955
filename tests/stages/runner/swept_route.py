"""Makes the files that a sweep of one route would have left, from a case's inputs."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field

from agent_test.config.files import now
from agent_test.config.output_folder import OutputFolder, make_ignored_folder
from agent_test.model.errors import BadInput
from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route
from agent_test.model.secrets.masking import Masker
from agent_test.run.agents.route_jobs import RouteWork
from agent_test.run.folder import open_run_store

from .cases import inner_path
from .scene import Scene, validated
from .site import photograph

_RANGE = re.compile(r"\{(\d+)\.\.(\d+)\}")


class _Spec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    route: str = Field(pattern="^/")
    username: str | None = None
    requirements: list[str] = Field(default_factory=list)
    screenshots: dict[str, str] = Field(default_factory=dict)


def start_url(scene: Scene) -> str:
    route = _spec(scene).route
    _require_page(scene, route)
    return scene.origin + route


def username(scene: Scene) -> str | None:
    return _spec(scene).username


def requirements(scene: Scene) -> list[str]:
    return _spec(scene).requirements


async def swept_route(scene: Scene) -> RouteWork:
    spec, folder = _spec(scene), OutputFolder(scene.root)
    url = scene.origin + spec.route
    usual = {"route": spec.route, "tested_at": now(), "status": "pass", "urls": [url]}
    state = usual | scene.state_block
    for key in ("findings", "unconfirmed"):
        if isinstance(listed := state.get(key), list):
            place = {"route": spec.route, "routes": [spec.route], "url": url}
            state[key] = [place | each if isinstance(each, dict) else each for each in listed]
    result = validated(RouteResult, state, "state_block")

    make_ignored_folder(folder.reports)
    run_store = open_run_store(scene.origin, "stage test", folder, scene.emit)
    run_store.with_model = True
    run_store.join(Discovery(routes=[Route(path=result.route)]))
    await _add_pictures(scene, spec, run_store.screenshots_dir(result.route, fresh=True))
    run_store.finish(result)
    return RouteWork(run_store, run_store.state.routes[result.route], Masker(), scene.emit)


def _spec(scene: Scene) -> _Spec:
    return validated(_Spec, scene.project_spec, "project_spec")


async def _add_pictures(scene: Scene, spec: _Spec, folder: Path) -> None:
    addresses = {}
    for name, source in _numbered(spec.screenshots):
        if inner_path(name) != Path(name).name or not name.endswith((".png", ".jpg", ".webp")):
            raise BadInput(f'"{name}" is no name for a screenshot. Give one such as 01-page.png.')
        if source.startswith("/"):
            _require_page(scene, source)
            addresses[folder / name] = source
        elif (file := scene.root / inner_path(source)).is_file():
            shutil.copyfile(file, folder / name)
        else:
            raise BadInput(f"There is no {source}. Name a picture in testdata, or a page as /page.")
    if addresses:
        await photograph(scene.origin, addresses)


def _numbered(screenshots: dict[str, str]) -> Iterator[tuple[str, str]]:
    for name, source in screenshots.items():
        if span := _RANGE.search(name):
            for number in range(int(span[1]), int(span[2]) + 1):
                yield _RANGE.sub(f"{number:02}", name), source.replace("{n}", str(number))
        else:
            yield name, source


def _require_page(scene: Scene, address: str) -> None:
    path = f"testdata{unquote(urlsplit(address).path)}"
    names = (path, f"{path}.html", f"{path}/index.html")
    if not any((scene.root / inner_path(name)).is_file() for name in names):
        page = f"{path}index.html" if path.endswith("/") else f"{path}.html"
        raise BadInput(f"There is no page {address}. Add {page}, or correct the project_spec.")
