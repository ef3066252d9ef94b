"""A scene of format 1 keeps everything where it was, whatever the defaults are now."""

import json
from pathlib import Path

import numpy as np
import tifffile
from program import assert_voxels, blob, covered, draw, from_above, info, noise, succeed
from test_places import write_gltf_post


def old_scene(**keys):
    Path("old.json").write_text(json.dumps({"opalray_scene": 1} | keys))
    succeed("render", "old.json", "--save-scene", "new.json")
    assert json.loads(Path("new.json").read_text())["opalray_scene"] == 2
    return "old.json"


def assert_shows(expected, *view):
    assert covered(expected) > 0.01
    for scene in "old.json", "new.json":
        assert (draw(scene, *view) == expected).all()


def test_a_tiff_keeps_its_grid_and_its_values():
    values = (200 * blob((6, 5, 12))).astype(np.uint16)
    tags = {"resolution": (2e4, 2e4), "resolutionunit": 3, "extratags": [(274, "H", 1, 4, False)]}
    tifffile.imwrite("a.tif", values, **tags)
    np.save("a.npy", values)
    old_scene(volumes=[{"path": "a.tif"}])
    assert_shows(draw("a.npy", *from_above(12, 12, 30)), *from_above(12, 12, 30))

    tifffile.imwrite(
        "b.tif", values, imagej=True, metadata={"axes": "ZYX", "cf": 0, "c0": -9, "c1": 2}
    )
    assert_voxels(["b.tif", "--scene-format", 1], values)
    tifffile.imwrite("c.ome.tif", noise(5, 6, 7), metadata={"axes": "ZYX", "PhysicalSizeX": 0.2})
    assert info("c.ome.tif", "--scene-format", 1)["spacing"] == [2e-4, 1, 1]


def test_gltf_stays_as_its_numbers_are():
    write_gltf_post("post.gltf")
    Path("post.obj").write_text("v -0.002 0 0\nv 0.002 0 0\nv 0 0.02 0\nf 1 2 3\n")
    old_scene(meshes=[{"path": "post.gltf"}])
    assert_shows(draw("post.obj", *from_above(0, 0.01, 0.03)), *from_above(0, 0.01, 0.03))


def test_each_volume_keeps_its_own_time():
    np.save("a.npy", [blob((4 + 5 * t, 6, 12), 3) for t in range(4)])
    np.save("b.npy", [blob((4 + 5 * t, 18, 12), 3) for t in range(4)])
    old_scene(volumes=[{"path": "a.npy"}, {"path": "b.npy", "frame": 3}])
    first = ["a.npy", "--frame", 0, "--fit-frame", 0]
    view = from_above(12, 12, 30)
    assert_shows(draw(*first, "b.npy", "--frame", 3, "--fit-frame", 3, *view), *view)
