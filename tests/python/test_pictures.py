"""The package gives what the program gives."""

import io
import json
import os
import subprocess
import threading
import time
from pathlib import Path

import nibabel
import numpy as np
import opalray
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

SIZE = {"size": (96, 72)}
PLATE = np.array([[0, 0, 8], [30, 0, 8], [30, 25, 8], [0, 25, 8]]), [[0, 1, 2], [0, 2, 3]]
FOG = "1\n0\n1\n0\n0\n1\n4 0 0.1 9 0.1\n4 0 1 9 1\n4 0 1 1 1\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ""),
        ({"colormap": "ember", "range": (5, 150.5)}, "--colormap ember --range 5,150.5"),
        ({"iso": [(40, 0.5), 100], "marker": True}, "--iso 40,0.5 --iso 100 --marker"),
        ({"lighting": "shadows", "spacing": (1, 1, 2)}, "--lighting shadows --spacing 1,1,2"),
        (
            {"background": "transparent", "supersample": 2},
            "--background transparent --supersample 2",
        ),
        ({"filter": "bloom", "clip": (0, 1, 0, -9)}, "--filter bloom --clip 0,1,0,-9"),
        ({"layout": "four", "ruler": [(1, 2, 3), (9, 9, 9)]}, "--layout four --ruler 1,2,3,9,9,9"),
        ({"mesh": PLATE, "mesh_color": (1, 0, 0)}, "plate.obj --mesh-color 1,0,0"),
        ({"mesh": "plate.obj", "mesh_opacity": 0.5}, "plate.obj --mesh-opacity 0.5"),
    ],
)
def test_an_array_has_the_pixels_of_its_file(blobs, program, options, words):
    np.save("a.npy", blobs)
    Path("plate.obj").write_text("v 0 0 8\nv 30 0 8\nv 30 25 8\nv 0 25 8\nf 1 2 3\nf 1 3 4\n")
    expected = program("a.npy", "--size", "96x72", *words.split())
    assert len(np.unique(expected)) > 50
    assert_array_equal(opalray.render(blobs, **SIZE, **options), expected)
    assert_array_equal(opalray.render(Path("a.npy"), **SIZE, **options), expected)


@pytest.mark.parametrize(
    "store",
    [
        np.asfortranarray,
        lambda a: np.ascontiguousarray(a[::-1, :, ::-1])[::-1, :, ::-1],
        lambda a: np.repeat(a, 3, axis=1)[:, ::3],
        lambda a: a.astype(">u2"),
        lambda a: a.astype(np.int64),
        lambda a: np.rec.fromarrays([a.astype(np.uint8), a]).f1,
        lambda a: a.astype(np.float16),
        lambda a: a > 50,
        lambda a: np.broadcast_to(a[8], a.shape),
    ],
)
def test_any_order_stride_and_type_will_do(blobs, program, store):
    array = store(blobs.astype(np.uint16))
    np.save("a.npy", array)
    assert_array_equal(opalray.render(array, **SIZE), program("a.npy", "--size", "96x72"))


def test_axes_labels_and_masked_values(blobs, program):
    series = np.stack([blobs, blobs[::-1], blobs[:, ::-1]])
    labels = (blobs > 60).astype(np.uint8)
    np.save("a.npy", series)
    np.save("labels.npy", labels)
    with pytest.warns(opalray.Note, match="taking its axes as tzyx") as heard:
        picture = opalray.render(series, frame=1, labels=labels, **SIZE)
    assert heard[0].filename == __file__
    assert_array_equal(
        picture, program("a.npy", "--frame", 1, "--labels", "labels.npy", "--size", "96x72")
    )
    assert_array_equal(
        opalray.render(series.transpose(3, 2, 0, 1), axes="xycz", **SIZE),
        program("a.npy", "--axes", "czyx", "--size", "96x72"),
    )
    assert_array_equal(
        opalray.render(np.ma.masked_greater(blobs, 90), **SIZE),
        opalray.render(np.where(blobs > 90, np.nan, blobs), **SIZE),
    )


def test_a_picture_is_a_png_too(blobs):
    picture = opalray.render(blobs, background="transparent", **SIZE)
    picture.save("a.png")
    assert (np.asarray(picture).shape, np.asarray(picture).dtype) == ((72, 96, 4), np.uint8)
    assert_array_equal(Image.open("a.png"), picture)
    assert_array_equal(Image.open(io.BytesIO(picture._repr_png_())), picture)


def test_open_gives_the_voxels_and_their_place(blobs):
    grid = np.array([[0, 2, 0, 5], [1, 0, 0, 6], [0, 0, 3, 7], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(blobs.astype(np.int16).T, grid)
    image.header.set_slope_inter(2, -10)
    nibabel.save(image, "a.nii.gz")
    volume = opalray.open("a.nii.gz")
    assert_array_equal(volume.data, 2 * blobs.astype(np.int16) - 10)
    assert_array_equal(volume.index_to_lps, np.diag([-1, -1, 1, 1]) @ grid)
    assert (volume.axes, volume.spacing, volume.unit) == ("zyx", (1, 2, 3), "mm")
    view = {"eye": (60, -90, 70), "target": (-30, -20, 35), "mode": "mip", "jitter": False, **SIZE}
    moved, read = (np.asarray(opalray.render(a, **view), int) for a in (volume, "a.nii.gz"))
    assert abs(moved - read).max() <= 2 < np.ptp(read[..., 0])


def test_a_scene_is_saved_loaded_and_measured(blobs, program):
    np.save("a.npy", blobs)
    scene = opalray.Scene("a.npy", iso=50, sphere=(20, 10, 8, 1.1, "core"), **SIZE)
    second = scene.add_volume("a.npy", move=(0, 0, 20), colormap="ice")
    scene.volumes[0].set(iso=[60, 90])
    scene.orbit(30, 10, zoom=1.5)
    scene.save("a.json")
    assert (second.get("move"), scene.get("iso"), scene.get("legend")) == ((0, 0, 20), [], None)
    assert opalray.Scene.load("a.json").volumes[0].get("iso") == [60, 90]
    assert_array_equal(opalray.Scene.load("a.json").render(), program("a.json"))
    assert_array_equal(scene.render(), program("a.json"))
    sphere = scene.measure()["spheres"][0]
    assert sphere["name"] == "core"
    assert sphere["values"][0]["mean"] == pytest.approx(200 * (1 + 6 * np.exp(-1 / 30)) / 7)
    with pytest.raises(opalray.UnsupportedError, match="from memory"):
        opalray.Scene(blobs).save("b.json")


def test_a_loop_updates_its_array_and_keeps_the_look_and_the_view(blobs):
    live, look = blobs.copy(), {"colormap": "ember", **SIZE}
    scene = opalray.Scene(live, **look)
    first = np.asarray(scene.render())
    live *= 0.3
    scene.volumes[0].update()
    assert np.asarray(scene.render())[..., 0].sum() < 0.9 * first[..., 0].sum()
    scene.volumes[0].update(blobs)
    assert abs(np.asarray(scene.render(), int) - first).max() <= 1
    scene.volumes[0].update(blobs[:, :, :12])
    assert scene.measure() and (np.asarray(scene.render()) != first).any()


@pytest.mark.parametrize("camera", [{"ortho": 8}, {"fov": 2}])
def test_a_depth_array_stops_the_rays(camera):
    Path("fog.vp").write_text(FOG)
    view = {"eye": (9.5, 9.5, 99.5), "target": (9.5, 9.5, 0), "up": (0, 1, 0), **camera}
    scene = opalray.Scene(
        np.ones((20, 20, 20)), tf="fog.vp", background=(0, 0, 0), size=(4, 3), **view
    )
    depth = np.repeat([[50], [85], [np.inf]], 4, axis=1)
    grey = np.asarray(scene.render(depth=depth))[:, 1, 0]
    assert grey == pytest.approx([0, 255 * (1 - 0.9**5), 255 * (1 - 0.9**20)], abs=1.5)
    assert scene.camera.view @ [9.5, 9.5, 14.5, 1] == pytest.approx([0, 0, -85, 1])


def test_a_movie_has_a_progress_bar(blobs, program, capsys):
    np.save("a.npy", blobs)
    opalray.Scene(blobs, turntable=4, **SIZE).export("turn.png")
    assert "4/4" in capsys.readouterr().err
    command = [os.environ["OPALRAY_PROGRAM"], "render", "a.npy", "--turntable", "4"]
    subprocess.run([*command, "--size", "96x72", "-o", "own.png"], check=True)
    assert_array_equal(Image.open("turn-0003.png"), Image.open("own-0003.png"))


def test_volumes_are_drawn_without_an_opengl_driver(blobs, python, program, monkeypatch):
    np.save("a.npy", blobs)
    expected = program("a.npy", "--size", "96x72")
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent.json")
    said = python("""
scene = opalray.Scene("a.npy", size=(96, 72))
np.save("b.npy", scene.render())
scene.add_mesh(np.eye(3))
try:
    scene.render()
except RuntimeError as error:
    print(error)
scene.set(mesh_hidden=True)
scene.render()""")
    assert "a mesh needs OpenGL" in said
    assert_array_equal(np.load("b.npy"), expected)
    assert_array_equal(program("a.npy", "--size", "96x72"), expected)


def test_show_opens_the_window_on_the_same_scene(blobs):
    scene = opalray.Scene(blobs, colormap="ice", labels=blobs > 99, mesh=PLATE, size=(240, 180))
    scene.set(mesh_color=(1, 0, 0), clip=(0, 1, 0, -5))

    def press():
        search = ["xdotool", "search", "--sync", "--name", "Opalray - array-0"]
        subprocess.run([*search, "windowfocus", "key", "s"], timeout=60, check=True)
        deadline = time.monotonic() + 60
        while not Path("opalray-001.png").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        subprocess.run(["xdotool", "key", "Escape"], check=True)

    threading.Thread(target=press).start()
    scene.show()
    shown = np.asarray(Image.open("opalray-001.png").convert("RGBA"), int)
    assert abs(shown - scene.render()).mean() < 0.5


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        (lambda a: opalray.render(a, colourmap="ice"), TypeError, "did you mean `colormap`"),
        (lambda a: opalray.render(a, slice_opacity=3), ValueError, "`slice_opacity 3`"),
        (lambda a: opalray.render(a, eye=(1, 2)), ValueError, "`eye`"),
        (lambda a: opalray.render(a, eye={}), TypeError, "`eye`"),
        (lambda a: opalray.render(a, mode="mip\0x"), ValueError, "`mode`"),
        (lambda a: opalray.render(a, backend="gpu"), ValueError, "`backend`"),
        (lambda a: opalray.render(a.ravel()), ValueError, "1 dimensions"),
        (lambda a: opalray.render(a[:0]), ValueError, "empty"),
        (lambda a: opalray.render(a * 1j), TypeError, "`source`"),
        (lambda a: opalray.render(a, depth=a[0]), ValueError, "`depth`"),
        (lambda a: opalray.render(a, mesh=(np.eye(3), [[0, 1, 3]])), ValueError, "`faces`"),
        (lambda a: opalray.Scene(a).render_into(np.zeros((9, 9, 3), "u1")), ValueError, "`out`"),
        (lambda a: opalray.render("absent.nrrd"), FileNotFoundError, "absent.nrrd"),
        (lambda a: opalray.open(__file__), opalray.FormatError, "test_pictures.py"),
        (lambda a: opalray.Scene().render(), ValueError, "empty"),
    ],
)
def test_a_mistake_names_its_argument(blobs, mistake, kind, words):
    with pytest.raises(kind, match=words):
        mistake(blobs)


def test_a_refused_list_changes_nothing(blobs):
    scene = opalray.Scene(blobs, clip=[(1, 0, 0, -3), (0, 1, 0, -4)])
    with pytest.raises(ValueError, match="`clip`"):
        scene.set(clip=[(0, 0, 1, 0), (1, 2)])
    assert scene.get("clip") == [(1, 0, 0, -3), (0, 1, 0, -4)]


def test_every_key_of_a_scene_file_is_an_option():
    sample = json.loads((Path(__file__).parents[1] / "app/scenes/version-2.json").read_text())
    keys = {*sample, *(key for item in sample["volumes"] + sample["meshes"] for key in item)}
    names = {key.replace("-", "_") for key in keys} - {"opalray_scene", "volumes", "meshes", "path"}
    assert names | {"mesh"} == set(opalray.options())
