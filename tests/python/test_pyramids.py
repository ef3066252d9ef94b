"""Pyramids that exceed their memory budget, through the package."""

import os
import subprocess

import numpy as np
import opalray
from numpy.testing import assert_array_equal


def test_a_pyramid_has_the_pixels_that_the_program_gives(blobs, program):
    np.save("a.npy", np.kron(blobs, np.ones((4, 4, 4), np.float32)))
    subprocess.run([os.environ["OPALRAY_PROGRAM"], "convert", "a.npy", "a.ome.zarr"], check=True)
    words = "a.ome.zarr", "--size", "40x30", "--memory-budget", 2
    coarse, fine = program(*words), program(*words, "--level", 0)
    assert (coarse != fine).any()
    scene = opalray.Scene(memory_budget=2 << 20, size=(40, 30))
    layer = scene.add_volume("a.ome.zarr")
    assert_array_equal(scene.render(), coarse)
    layer.set(level=0)
    assert_array_equal(scene.render(), fine)
