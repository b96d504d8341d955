from pathlib import Path

import pytest
from PIL import Image

from agent_test.run.agents.pictures import ReviewImage, cut_into_slices, distinct_images


def sizes_of_slices(**phases):
    pictures = [
        ReviewImage(Path(f"{phase[1:]}-{n}.png"))
        for phase, count in phases.items()
        for n in range(count)
    ]
    slices = cut_into_slices(pictures)
    assert [picture for part in slices for picture in part] == pictures
    return [len(part) for part in slices]


@pytest.mark.parametrize(
    ("phases", "sizes"),
    [
        ({}, []),
        ({"p02": 15, "p03": 15}, [30]),
        ({"p02": 16, "p03": 15}, [16, 15]),
        ({"p01": 1, "p02": 24, "p03": 20, "p06": 5, "p08": 10}, [25, 25, 10]),
        ({"p01": 1, "p08": 59}, [20, 20, 20]),
        ({"p08": 100}, [25, 25, 25, 25]),
    ],
)
def test_slices_end_where_phases_do(phases, sizes):
    assert sizes_of_slices(**phases) == sizes


def test_duplicates_broken_files_and_the_sign_in_picture_are_dropped(tmp_path):
    Image.new("RGB", (9, 9), "blue").save(tmp_path / "00-login-success.png")
    Image.new("RGB", (9, 9), "red").save(tmp_path / "01-table-page.png")
    Image.new("RGBA", (9, 9), "red").save(tmp_path / "07-final-state.png", compress_level=0)
    (tmp_path / "02-half-written.png").write_bytes(b"\x89PNG")
    [picture] = distinct_images(tmp_path, tmp_path / "copies")
    assert picture.names == ["01-table-page.png", "07-final-state.png"]


def test_a_large_picture_is_shown_as_a_smaller_copy(tmp_path):
    original = tmp_path / "01-table-page.png"
    Image.new("RGB", (1000, 4000)).save(original)
    [picture] = distinct_images(tmp_path, tmp_path / "copies")
    with Image.open(picture.path) as copy, Image.open(original) as kept:
        assert (picture.path.name, copy.size, kept.size) == (
            original.name,
            (500, 2000),
            (1000, 4000),
        )


def test_of_the_sweeps_pictures_only_distinct_states_are_reviewed(tmp_path):
    marks = {"01-page": (0, 0), "02-tick": (14, 14), "02-menu": (300, 240), "02-away": (900, 90)}
    for name, size in (marks | {"08-finding": (16, 16)}).items():
        image = Image.new("RGB", (1280, 800), "white")
        image.paste("navy", (0, 0, *size))
        image.save(tmp_path / f"{name}.png")
    routine = {f"{name}.png": name != "02-away" for name in marks}

    kept = distinct_images(tmp_path, tmp_path / "copies", routine)

    assert [each.path.stem for each in kept] == ["01-page", "02-menu", "08-finding"]
