"""OME-Zarr pyramids that exceed the memory budget, against the same voxels held whole."""

import json
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from program import blob, covered, draw, info, run, succeed
from pytest import approx

LOOK = "--range", "100,900", "--frame", 1, "--step", 0.5, "--eye", "150,-120,130"
VIEW = *LOOK, "--target", "40,40,40"
PAGED = "--memory-budget", 2, "--level", 0


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """Two channels at two times, and their labels: each as a plain file and as a pyramid."""
    folder = tmp_path_factory.mktemp("cells")
    balls = [[blob((25 + 9 * t, 30 + 20 * c, 40), 14, 80) for c in range(2)] for t in range(2)]
    values = (1000 * np.array(balls)).astype(np.uint16)
    tifffile.imwrite(folder / "a.ome.tif", values, metadata={"axes": "TCZYX"})
    np.save(folder / "l.npy", (values[1, 0] > 300) * np.uint16(7) + (values[1, 1] > 500))
    succeed("convert", folder / "a.ome.tif", folder / "a.ome.zarr")
    succeed("convert", folder / "l.npy", folder / "l.ome.zarr", "--content", "labels")
    return folder


def decibels(a, b):
    assert covered(b) > 0.03
    return 10 * np.log10(255**2 / max(np.mean((a - b) ** 2), 1e-9))


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--mode", "mip"],
        ["--layout", "axial", "--cursor", "34,30,40"],
        ["--scissors", "0,0,1,0,0,0,0 34,0,0 34,80,0 0,80,0"],
    ],
)
def test_channels_time_points_slices_and_scissors(cells, words):
    whole = draw(cells / "a.ome.tif", *VIEW, *words)
    assert decibels(draw(cells / "a.ome.zarr", *VIEW, *PAGED, *words), whole) > 55


def test_labels_are_a_pyramid_too(cells):
    whole = draw(cells / "a.ome.tif", *VIEW, "--labels", cells / "l.npy")
    assert decibels(draw(cells / "a.ome.tif", *VIEW), whole) < 35
    paged = draw(cells / "a.ome.zarr", *VIEW, *PAGED, "--labels", cells / "l.ome.zarr")
    assert decibels(paged, whole) > 55


def test_a_sphere_is_measured_at_full_resolution_or_not_at_all(cells):
    def measure(name, radius, *words):
        words += ("--sphere", f"30,30,40,{radius}")
        return run("render", cells / name, "--save-measurements", "m.json", *words)

    assert measure("a.ome.tif", 6).returncode == 0
    whole = json.loads(Path("m.json").read_text())["spheres"][0]["values"]
    assert measure("a.ome.zarr", 6, "--memory-budget", 1).returncode == 0
    paged = json.loads(Path("m.json").read_text())["spheres"][0]["values"]
    assert [one["mean"] for one in paged] == approx([one["mean"] for one in whole])
    assert "cannot be measured" in measure("a.ome.zarr", 70, "--memory-budget", 1).stderr


def test_terabytes_open_at_once():
    """Each level has one chunk, at the centre. Reading level 0 would take hours."""
    datasets = []
    for level in range(9):
        side = 16384 >> level
        array = {"zarr_format": 2, "shape": [side] * 3, "chunks": [32] * 3, "dtype": "<u2",
                 "compressor": None, "fill_value": 0, "order": "C", "filters": None}  # fmt: skip
        folder = Path("vast.zarr", str(level))
        folder.mkdir(parents=True)
        (folder / ".zarray").write_text(json.dumps(array))
        (folder / ".".join([str(side // 64)] * 3)).write_bytes(np.full(32**3, 900, "<u2").tobytes())
        datasets.append({"path": str(level)})
    Path("vast.zarr/.zattrs").write_text(json.dumps({"multiscales": [{"datasets": datasets}]}))
    Path("vast.zarr/.zgroup").write_text('{"zarr_format": 2}')

    start = time.monotonic()
    found = info("vast.zarr", "--memory-budget", 64)
    assert (found["size"], found["summary_level"], found["max"]) == ([16384] * 3, 7, 900)
    said = succeed("render", "vast.zarr", "--size", "64x64", "-o", "far.png").stderr
    assert "of the pyramid" in said
    # From 300 voxels away, only level 0 has the cube as small as this.
    view = "--eye 8208,8208,8508 --target 8208,8208,8208 --up 0,1,0 --ortho 128"
    near = draw("vast.zarr", *view.split(), "--crop", "8000,8000,8000,8400,8400,8400")
    assert covered(near) == approx((32 / 128) ** 2, rel=0.2)
    assert time.monotonic() - start < 100
