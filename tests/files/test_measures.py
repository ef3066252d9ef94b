"""Measurements, aimed meshes, scissors and the first view, against closed forms."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
from program import blob, covered, draw, from_above, noise, succeed
from pytest import approx
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersSources import vtkConeSource
from vtkmodules.vtkIOGeometry import vtkSTLReader, vtkSTLWriter
from writers import write_vti, write_vtk

Z, Y, X = np.mgrid[:24, :24, :24]


def measure(*words):
    return json.loads(succeed("render", *words, "--save-measurements", "-").stdout)


def assert_values(found, values):
    assert found["voxels"] == values.size
    expected = [values.mean(), values.std(ddof=1), values.min(), values.max()]
    assert [found[key] for key in ("mean", "deviation", "min", "max")] == approx(expected)


def test_lengths_angles_and_points():
    np.save("a.npy", blob())
    rulers = [word for i in range(40) for word in ("--ruler", f"1,1,{i},4,5,{i + 12}")]
    angles = ("--angle", "5,0,0,0,0,0,1,1,0", "--angle", "2,1,1,1,1,1,0,1,1.001,nearly straight")
    found = measure("a.npy", *rulers, *angles, "--point", "1,2,3,left, upper")
    assert [ruler["length"] for ruler in found["rulers"]] == [13] * 40
    assert [a["degrees"] for a in found["angles"]] == approx(
        [45, 180 - np.degrees(np.arctan(1e-3))]
    )
    assert found["points"] == [{"name": "left, upper", "points_lps": [[1, 2, 3]]}]


def test_a_sphere_takes_the_voxels_whose_centres_it_holds():
    values = 1e6 + noise(24, 24, 24, dtype=np.float32)
    values[10, 8] = np.nan
    write_vti("a.vti", (1, 1.5, 2), (5, 0, 0), f=values)
    sphere = measure("a.vti", "--unit", "mm", "--move", "0,3,0", "--sphere", "7,15,21,6.2")[
        "spheres"
    ][0]
    inside = (X + 5 - 7) ** 2 + (1.5 * Y + 3 - 15) ** 2 + (2 * Z - 21) ** 2 <= 6.2**2
    assert sphere["volume"] == approx(4 / 3 * np.pi * 6.2**3)
    assert_values(sphere["values"][0], values[inside & ~np.isnan(values)].astype(float))


def test_a_label_has_its_volume_and_the_values_of_each_grid():
    fine, coarse = noise(24, 24, 24), noise(12, 12, 12, seed=2)
    labels = np.zeros((24, 24, 24), np.int16)
    labels[4:12, 2:8, 6:10], labels[14:20, 10:20, 10:14] = 3, 900
    grid = np.diag([0.5, 0.5, 2, 1])
    doubled = grid @ [[2, 0, 0, 0.4], [0, 2, 0, 0.4], [0, 0, 2, 0.4], [0, 0, 0, 1]]
    for name, values, place in (
        ("ct", fine, grid),
        ("seg", labels, grid),
        ("pet", coarse, doubled),
    ):
        nibabel.save(nibabel.Nifti1Image(values.T, place), f"{name}.nii")
    found = measure("ct.nii", "--labels", "seg.nii", "pet.nii")["labels"]
    assert [one["label"] for one in found] == [3, 900]
    for one in found:
        own = labels == one["label"]
        assert one["volume"] == approx(0.5 * own.sum())
        assert_values(one["values"][0], fine[own].astype(float))
        assert_values(one["values"][1], coarse[own[::2, ::2, ::2]].astype(float))


def write_cone():
    """30 long and 2 in radius, lying anywhere."""
    cone = vtkConeSource()
    cone.SetHeight(30)
    cone.SetRadius(2)
    cone.SetResolution(24)
    cone.SetCenter(70, -20, 5)
    cone.SetDirection(1, 2, -2)
    cone.Update()
    write_vtk(vtkSTLWriter(), "cone.stl", cone.GetOutput())


def placed(*words):
    succeed("render", "cone.stl", *words, "--save-mesh", "placed.stl")
    reader = vtkSTLReader()
    reader.SetFileName("placed.stl")
    reader.Update()
    return vtk_to_numpy(reader.GetOutput().GetPoints().GetData())


@pytest.mark.parametrize("slide", [0, -4])
def test_an_implant_lies_on_its_line_with_its_tip_at_the_target(slide):
    write_cone()
    target, along = np.array([4, 6, 15]), np.array([3, 4, 12]) / 13
    points = placed("--mesh-aim", "1,2,3,4,6,15", "--mesh-slide", slide) - target
    depths = points @ along
    radii = np.linalg.norm(points - np.outer(depths, along), axis=1)
    assert (depths.max(), radii[depths.argmax()]) == approx((slide, 0), abs=0.01)
    assert np.sort(depths)[:-1] == approx(slide - 30, abs=0.01)
    assert np.sort(radii)[1:] == approx(2, abs=0.01)
    flipped = (placed("--mesh-aim", "1,2,3,4,6,15", "--mesh-flip") - target) @ along
    assert np.sort(flipped)[1:] == approx(0, abs=0.01)


@pytest.mark.parametrize("name", ["plan.tfm", "plan.txt"])
def test_a_saved_transform_puts_it_there_again(name):
    write_cone()
    aim = ("--mesh-aim", "1,2,3,4,6,15", "--mesh-slide", "2", "--mesh-turn", "5,0,9")
    expected = placed(*aim, "--save-transform", name)
    assert placed("--mesh-transform", name) == approx(expected, abs=1e-4)


def test_scissors_hide_what_their_eye_sees_within_an_outline():
    Path("fog.vp").write_text("1\n0\n1\n0\n0\n1\n4 0 0.05 9 0.05\n4 0 1 9 1\n4 0 1 1 1\n")
    write_vti("a.vti", f=np.ones((24, 24, 24), np.float32))
    words = ("a.vti", "--tf", "fog.vp", *from_above(11.5, 11.5, 24))
    square = "3.5,3.5,0 11.5,3.5,0 11.5,19.5,0 3.5,19.5,0"
    whole = 255 * (1 - 0.95**24)
    hidden = draw(*words, "--scissors", f"0,0,1,0,{square}", "--save-scene", "cut.json")
    assert covered(hidden) == approx(1 - 8 * 16 / 24**2) and hidden[48, 80, 0] == approx(
        whole, abs=2
    )
    assert (draw("cut.json") == hidden).all()
    assert covered(draw(*words, "--scissors-keep", f"0,0,1,0,{square}")) == approx(8 * 16 / 24**2)
    # From 30 above its middle, the edge at x = 11.5 passes x = 10 at z = 11.25.
    cone = draw(*words, "--scissors", f"7.5,11.5,30,1,{square}")
    assert cone[48, 42, 0] == approx(255 * (1 - 0.95**12), abs=6)


def test_the_first_view_frames_what_is_visible():
    np.save("corner.npy", 100 * blob((80, 16, 70), 6, 96))
    picture = draw("corner.npy", "--iso", "40")
    rows, columns = np.nonzero(picture.max(axis=2) > 25)
    assert covered(picture) > 0.08
    assert (rows.mean(), columns.mean()) == approx((48, 48), abs=10)


def test_azimuth_and_elevation_turn_the_eye_about_the_target():
    nibabel.save(nibabel.Nifti1Image(blob(), np.eye(4)), "a.nii")
    words = ("a.nii", "--azimuth", "90", "--elevation", "30", "--save-scene", "a.json")
    succeed("render", *words)
    scene = json.loads(Path("a.json").read_text())
    back = np.subtract(scene["eye"], scene["target"])
    assert back / np.linalg.norm(back) == approx([np.sqrt(0.75), 0, 0.5], abs=1e-9)


def test_mesh_edges_are_smooth_by_default():
    Path("sail.obj").write_text("v 0 0 0\nv 20 3 0\nv 5 20 0\nf 1 2 3\n")
    words = ("sail.obj", "--mesh-color", "1,1,1", *from_above(10, 10, 24))
    assert len(np.unique(draw(*words, "--msaa", "0"))) == 2
    assert len(np.unique(draw(*words))) == 5
    assert len(np.unique(draw(*words, "--depth-mode", "host"))) == 2  # which would leave a rim
