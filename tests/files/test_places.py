"""Units, orientations, and meshes beside volumes."""

import json
import struct
from pathlib import Path

import nibabel
import numpy as np
from program import blob, covered, draw, from_above, info, noise
from pytest import approx
from vtkmodules.vtkFiltersSources import vtkSphereSource
from vtkmodules.vtkIOGeometry import vtkSTLWriter
from writers import write_nrrd, write_vti, write_vtk


def sphere(radius):
    source = vtkSphereSource()
    source.SetRadius(radius)
    source.Update()
    return source.GetOutput()


def write_obj(path, radius, centre):
    shape = sphere(radius)
    points = [np.add(shape.GetPoint(i), centre) for i in range(shape.GetNumberOfPoints())]
    faces = [
        [shape.GetCell(i).GetPointId(corner) + 1 for corner in range(3)]
        for i in range(shape.GetNumberOfCells())
    ]
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in points]
    Path(path).write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in faces]) + "\n")


def write_gltf_post(path):
    """A triangle that stands 20 mm high, in glTF's terms."""
    Path("post.bin").write_bytes(struct.pack("<9f", -0.002, 0, 0, 0.002, 0, 0, 0, 0.02, 0))
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "post.bin", "byteLength": 36}],
    }
    Path(path).write_text(json.dumps(model))


def unit_and_axes(*words):
    found = info(*words)
    return found["unit"], found["orientation"]


def test_no_unit_or_anatomy_is_made_up():
    np.save("a.npy", noise(3, 4, 5))
    write_vti("a.vti", 0.1, T=noise(3, 4, 5))
    write_nrrd("a.nrrd", noise(3, 4, 5), "spacings: 1 2 3\n")
    for path in "a.npy", "a.vti", "a.nrrd":
        assert unit_and_axes(path) == (None, "plain")
    space = "space: RAS\nspace directions: (1,0,0) (0,1,0) (0,0,1)\n"
    write_nrrd("b.nrrd", noise(3, 4, 5), space)
    assert unit_and_axes("b.nrrd") == ("mm", "anatomical")


def test_nifti_has_sides_only_by_a_form():
    image = nibabel.Nifti1Image(noise(3, 4, 5), None)
    nibabel.save(image, "none.nii")
    assert unit_and_axes("none.nii") == ("mm", "plain")
    image.set_qform(np.eye(4), 1)
    image.set_sform(np.diag([-1, 1, 1, 1]), 1)
    nibabel.save(image, "both.nii")
    assert "handedness" in info("both.nii")["assumed"]


def test_a_unit_scales_the_origin_and_the_meshes_too():
    write_vti("a.vti", 0.1, (-1.2, -1.2, -1.2), T=blob(radius=2))
    write_vtk(vtkSTLWriter(), "ball.stl", sphere(0.6))
    assert info("a.vti", "--unit", "m")["index_to_lps"][0] == approx([100, 0, 0, -1200])
    bare = draw("a.vti", "ball.stl")
    assert covered(bare) > 2 * covered(draw("a.vti"))
    assert abs(draw("a.vti", "--unit", "m", "ball.stl") - bare).mean() < 0.05


def test_gltf_is_in_metres_with_y_up():
    write_gltf_post("post.gltf")
    shown = draw("post.gltf", "--eye", "0,-100,10", "--target", "0,0,10", "--ortho", 48).any(axis=2)
    assert shown.any(axis=1).sum() == approx(40, abs=5)
    assert shown[64].sum() > shown[36].sum() > 0


def test_a_far_scene_is_drawn_like_a_near_one():
    pictures = []
    for x, y in (0, 0), (500000, 5400000):
        write_obj("ball.obj", 2, (x + 2, y, 0))
        write_vti("a.vti", 0.5, (x - 6, y - 6, -6), T=blob())
        pictures.append(draw("a.vti", "ball.obj", *from_above(x, y, 12)))
    assert covered(pictures[0]) > 0.1
    assert abs(pictures[1] - pictures[0]).mean() < 0.05
