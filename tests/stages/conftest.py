"""A file of cases in a temporary folder, with one reviewer case that needs no browser."""

import json
from pathlib import Path

import pytest
from PIL import Image

from tests.stages.runner.cases import Case, read_cases

REPORT = "monkey-test-reports/shop.json"
NOTHING = {"summary": "Fine.", "findings": []}


class Suite:
    """Writes a file of cases and their test data."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / "workflow_stage_own_tests.json"
        self.root = folder.parent / "case"
        self.root.mkdir()
        spec = {"route": "/shop", "screenshots": {"01-page.png": "testdata/page.png"}}
        self.add("spec.json", json.dumps(spec))
        Image.new("RGB", (32, 32), "white").save(folder / "testdata/page.png")
        self.base = {"project_spec": "testdata/spec.json"}

    def add(self, name: str, text: str) -> None:
        path = self.folder / "testdata" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def write(self, *cases: dict) -> Path:
        usual = {
            "name": "One",
            "stage": "reviewer",
            "script": [{"submit": NOTHING}],
            "expected_outputs": {"files_created": [REPORT]},
        }
        document = {"name": "Own", "base_inputs": self.base, "cases": [usual | c for c in cases]}
        self.file.write_text(json.dumps(document))
        return self.file

    def case(self, **fields: object) -> Case:
        return read_cases(self.write(fields))[0]


@pytest.fixture
def suite(tmp_path: Path) -> Suite:
    """An empty `Suite` in a temporary folder."""
    return Suite(tmp_path / "suite")
