"""opalray convert, from files that users' tools write."""

import json
import os
import signal
import subprocess
from pathlib import Path

import nibabel
import numcodecs
import numpy as np
import pytest
from program import assert_voxels, blob, draw, info, noise, run, succeed
from pytest import approx


def first_chunk(store, level):
    """Decodes it by the metadata alone, since Debian's zarr predates shards."""
    array = json.loads(Path(store, level, "zarr.json").read_text())
    shard = array["chunk_grid"]["configuration"]["chunk_shape"]
    chunk = array["codecs"][0]["configuration"]["chunk_shape"]
    stored = Path(store, level, "c", *"0" * len(shard)).read_bytes()
    index = stored[-4 - 16 * np.prod(shard) // np.prod(chunk) :]
    offset, size = np.frombuffer(index, "<u8", 2)
    voxels = numcodecs.Blosc().decode(stored[offset : offset + size])
    return np.frombuffer(voxels, array["data_type"]).reshape(chunk)


def test_an_oblique_scan_looks_the_same():
    values = (blob((30, 40, 25), 16, 70) * 900).astype(np.int16) + noise(70, 70, 70, dtype=np.int16)
    affine = np.array([[0.8, 0.6, 0, 5], [-0.6, 0.8, 0, -7], [0, 0, -1.5, 9], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(values.T, affine)
    image.header.set_slope_inter(0.5, 3)
    nibabel.save(image, "scan.nii.gz")
    said = succeed("convert", "scan.nii.gz", "scan.ome.zarr", "--memory-budget", 1).stderr
    assert "rotate or mirror" in said
    assert "stored values" in said

    before, after = info("scan.nii.gz"), info("scan.ome.zarr")
    assert after.pop("levels") == [[70, 70, 70], [35, 35, 35]]
    assert np.array(after.pop("index_to_lps")) == approx(np.array(before.pop("index_to_lps")))
    assert after == {key: approx(value) for key, value in before.items()}
    assert np.abs(draw("scan.ome.zarr") - draw("scan.nii.gz")).max() <= 1
    assert (first_chunk("scan.ome.zarr", "0") == values[:64, :64, :64]).all()
    means = values.reshape(35, 2, 35, 2, 35, 2).mean(axis=(1, 3, 5))
    assert (first_chunk("scan.ome.zarr", "1") == np.rint(means)).all()


def test_options_and_series_say_how_to_read():
    values = noise(2, 3, 4, 5)
    for frame in (0, 1):
        np.save(f"step{frame}.npy", values[frame])
    succeed("convert", "step0.npy", "step1.npy", "t1.zarr", "--spacing", "2,3,4", "--unit", "um")
    succeed("convert", "t1.zarr", "t2.zarr")  # these two are no series
    assert assert_voxels("t2.zarr", values[:, None])["spacing"] == approx([0.002, 0.003, 0.004])
    image = json.loads(Path("t2.zarr/zarr.json").read_text())["attributes"]["ome"]["multiscales"][0]
    assert [(axis["name"], axis.get("unit")) for axis in image["axes"]] == [
        ("t", None),
        *((name, "micrometer") for name in "zyx"),
    ]
    assert image["datasets"][0]["coordinateTransformations"][0]["scale"] == approx([1, 4, 3, 2])


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("a.npy", 2, "OUT.ome.zarr"),
        ("a.npy b.nii", 2, "only OME-Zarr"),
        ("a.npy b.zarr --frame 0", 2, "all channels and time points"),
        ("absent.npy b.zarr", 1, "absent.npy"),
        ("a.obj b.zarr", 1, "is a mesh"),
    ],
)
def test_refusals(words, status, cause):
    np.save("a.npy", noise(3, 4, 5))
    Path("a.obj").write_text("v 0 0 0\n")
    done = run("convert", *words.split())
    assert done.returncode == status
    assert cause in done.stderr
    assert sorted(os.listdir()) == ["a.npy", "a.obj"]


def test_an_interrupt_leaves_nothing():
    name = "holes_2048x2048x256_uint8.raw"
    with open(name, "wb") as file:
        file.truncate(1 << 30)
    command = [os.environ.get("OPALRAY_PROGRAM", "opalray"), "convert", "--progress"]
    command += ["--memory-budget", "64", name, "a.zarr"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as program:
        assert any("converted" in line for line in program.stderr)
        program.terminate()
        assert "nothing was written" in program.stderr.read()
    assert program.returncode == -signal.SIGTERM
    assert os.listdir() == [name]
