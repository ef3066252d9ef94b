"""Runs the program in OPALRAY_PROGRAM, and compares what it reports with arrays."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image
from pytest import approx


def run(*words):
    command = [os.environ.get("OPALRAY_PROGRAM", "opalray"), *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


def succeed(*words):
    done = run(*words)
    assert done.returncode == 0, done.stderr
    return done


def info(*words):
    return json.loads(succeed("info", "--json", *words).stdout)


def refusal(*words):
    done = run("info", *words)
    assert done.returncode in (1, 2), done.stdout + done.stderr
    return done.stderr


def draw(*words):
    """A picture on black, with its top row first."""
    succeed("render", "--size", "96x96", "--background", "0,0,0", *words, "-o", "drawn.png")
    return np.asarray(Image.open("drawn.png").convert("RGB")).astype(int)


def covered(picture):
    """The share of pixels that show something."""
    return (picture.max(axis=2) > 25).mean()


def from_above(x, y, width):
    """A view down z onto that point, with x to the right and y up."""
    return ["--eye", f"{x},{y},{20 * width}", "--target", f"{x},{y},0", "--up", "0,1,0",
            "--ortho", width]  # fmt: skip


def noise(*shape, dtype=np.uint16, seed=1):
    return np.random.default_rng(seed).integers(1, 250, shape).astype(dtype)


def blob(centre=(12, 12, 12), radius=5, side=24):
    """A Gaussian of height 1, indexed by z, y and x."""
    z, y, x = np.ogrid[:side, :side, :side]
    squared = (x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2
    return np.exp(-squared / radius**2).astype(np.float32)


def assert_voxels(words, expected, matrix=None):
    """`expected` is indexed by frame, channel, z, y and x, and NaN is missing.

    The centroid shows voxels that have changed places. Returns the last report.
    """
    words = words if isinstance(words, list) else [words]
    expected = np.asarray(expected, float).reshape((1,) * (5 - np.ndim(expected)) + expected.shape)
    for frame, channel in np.ndindex(expected.shape[:2]):
        found = info(*words, "--frame", frame, "--channel", channel)
        assert [found["frames"], found["channels"], *found["size"][::-1]] == list(expected.shape)
        own = expected[frame, channel]
        least = np.nanmin(own)
        assert found["missing_voxels"] == np.isnan(own).sum()
        assert [found["min"], found["max"]] == approx([least, np.nanmax(own)], 1e-5)
        assert found["mean"] == approx(np.nanmean(own), 1e-5)
        if matrix is not None:
            assert np.array(found["index_to_lps"]) == approx(np.array(matrix), abs=1e-7, rel=1e-5)
        weights = np.nan_to_num(own - least)
        index = [(weights * axis).sum() / weights.sum() for axis in np.indices(own.shape)[::-1]]
        centroid = np.linalg.inv(found["index_to_lps"]) @ [*found["centroid_lps"], 1]
        assert centroid[:3] == approx(index, abs=1e-4)
    return found


def assert_cuts_are_refused(path, opened=None):
    """Cuts `path` in several places. `opened` is the file that refers to it, if any."""
    whole = Path(path).read_bytes()
    for share in (0.02, 0.3, 0.6, 0.9):
        Path(path).write_bytes(whole[: int(share * len(whole))])
        assert Path(opened or path).name in refusal(opened or path)
    Path(path).write_bytes(whole)


def placed(spacing=(1, 1, 1), origin=(0, 0, 0)):
    """The matrix of a grid along x, y and z."""
    matrix = np.diag([*spacing, 1.0])
    matrix[:3, 3] = origin
    return matrix
