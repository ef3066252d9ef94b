"""Volumes that the program moves and turns, and the shadows that meshes take."""

import json
from pathlib import Path

import numpy as np
import pytest
from program import blob, draw, from_above, run

ABOVE = [*from_above(12, 12, 60), "--unit", "mm"]


def centre_of(picture):
    """In the world, for the view from above."""
    weights = picture.sum(axis=2)
    row, column = [(weights * axis).sum() / weights.sum() for axis in np.indices(weights.shape)]
    return [12 + (column - 47.5) * 60 / 96, 12 - (row - 47.5) * 60 / 96]


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        (["--move", "10,-5,0"], [28, 6.5]),
        (["--turn", "0,0,90"], [11.5, 18]),
        (["--transform", "shift.txt", "--turn", "0,0,180", "--move", "0,3,0"], [-3, 14.5]),
        (["--transform", "0.5,0,0,0,0,2,0,0,0,0,1,0"], [9, 23]),
    ],
)
def test_a_volume_goes_where_it_is_put_and_a_scene_keeps_that(place, expected):
    np.save("a.npy", blob((18, 11.5, 12), 2.5))
    Path("shift.txt").write_text("1 0 0 -8\n0 1 0 0\n0 0 1 0\n")
    picture = draw("a.npy", *place, *ABOVE, "--mode", "mip", "--save-scene", "a.json")
    assert centre_of(picture) == pytest.approx(expected, abs=0.2)
    assert place[0][2:] in json.loads(Path("a.json").read_text())["volumes"][0]
    assert np.array_equal(draw("a.json"), picture)


def test_a_transform_is_an_input_and_must_not_flatten():
    np.save("a.npy", blob())
    Path("t.json").write_text("1 0 0 0 0 1 0 0 0 0 1 0")
    assert run("render", "a.npy", "--transform", "t.json", "--stats", "t.json").returncode
    done = run("render", "a.npy", "--transform", "1,0,0,0,0,0,0,0,0,0,1,0", "-o", "a.png")
    assert done.returncode
    assert "transform" in done.stderr


def square(left, right, z):
    corners = f"v {left} -20 {z}\nv {right} -20 {z}\nv {right} 44 {z}\nv {left} 44 {z}\n"
    return corners + "f 1 2 3 4\n"


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_mesh_takes_the_shadow_of_a_volume(opacity):
    np.save("a.npy", blob(radius=4))
    Path("floor.obj").write_text(square(-20, 44, -4))
    scene = ["a.npy", *ABOVE, "--iso", 0.3, "--light", "1,0,1", "--mesh", "floor.obj"]
    scene += ["--mesh-color", "0,0.5,0", "--mesh-opacity", opacity]
    plain = draw(*scene, "--lighting", "phong")[48, :, 1]
    shadowed = draw(*scene, "--lighting", "shadows")[48, :, 1]
    assert shadowed[22] == pytest.approx(0.45 * plain[22], abs=2)  # at x = -4
    assert np.abs(shadowed - plain)[[2, 9, 35, 65, 90]].max() <= 1


def test_a_mesh_takes_the_shadow_of_another():
    np.save("a.npy", blob(radius=1))
    Path("floor.obj").write_text(square(-20, 44, 0))
    Path("roof.obj").write_text(square(20, 24, 14))
    scene = ["a.npy", *ABOVE, "--light", "1,0,1", "--lighting", "shadows"]
    picture = draw(*scene, "--mesh", "floor.obj", "--mesh", "roof.obj")[40, :, 2]
    assert picture[41] == pytest.approx(0.45 * picture[30], abs=2)  # at x = 8
    assert picture[52] == picture[30]
