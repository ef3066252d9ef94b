"""Surfaces as VTK, Slicer and FreeSurfer save them, and the MGH volumes that go with them."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
from nibabel import freesurfer, gifti
from program import assert_cuts_are_refused, assert_voxels, covered, draw, info, noise, refusal
from pytest import approx
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkStringArray
from vtkmodules.vtkFiltersCore import vtkStripper
from vtkmodules.vtkFiltersSources import vtkCubeSource, vtkLineSource, vtkSphereSource
from vtkmodules.vtkIOGeometry import vtkSTLWriter
from vtkmodules.vtkIOLegacy import vtkPolyDataWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter
from writers import write_vtk

TO_LPS = np.diag([-1, -1, 1, 1])
TILTED = np.array([[0, 0, 2, -30], [-1.5, 0, 0, 12], [0, -1, 0, 7], [0, 0, 0, 1]])


def made_by(source):
    source.Update()
    return source.GetOutput()


def ball():
    source = vtkSphereSource()
    source.SetCenter(10, 20, 30)
    source.SetRadius(4)
    return made_by(source)


def arrays_of(shape):
    faces = vtk_to_numpy(shape.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    return vtk_to_numpy(shape.GetPoints().GetData()), faces.astype(np.int32)


def assert_surface(path, points, triangles):
    found = info(path)
    assert found["triangles"] == triangles
    assert np.array(found["bounds_lps"]) == approx(np.array([points.min(0), points.max(0)]), 1e-5)
    return found


def writer_for(path, **settings):
    writer = vtkXMLPolyDataWriter() if path.endswith("vtp") else vtkPolyDataWriter()
    for name, value in settings.items():
        getattr(writer, f"Set{name}")(value)
    return writer


WAYS_TO_WRITE = [
    ("a.vtp", {}),
    ("a.vtp", {"DataMode": 0}),
    ("a.vtp", {"DataMode": 1, "CompressorType": 0, "IdType": 32}),
    ("a.vtp", {"EncodeAppendedData": False, "HeaderType": 64, "ByteOrder": 0}),
    *[("a.vtk", {"FileType": kind, "FileVersion": v}) for kind in (1, 2) for v in (42, 51)],
]


@pytest.mark.parametrize(("path", "settings"), WAYS_TO_WRITE)
def test_vtk_surfaces_draw_as_their_stl(path, settings):
    write_vtk(vtkSTLWriter(), "a.stl", ball())
    stripper = vtkStripper()
    stripper.SetInputData(ball())
    for shape in (ball(), made_by(stripper)):
        write_vtk(writer_for(path, **settings), path, shape)
        assert_surface(path, arrays_of(ball())[0], ball().GetNumberOfPolys())
        assert covered(draw(path)) > 0.2
        assert np.abs(draw(path) - draw("a.stl")).mean() < 0.5
    whole = Path(path).read_bytes()
    Path(path).write_bytes(whole[: len(whole) // 3])
    assert path in refusal(path)


@pytest.mark.parametrize(("path", "settings"), WAYS_TO_WRITE)
def test_colours_and_quadrilaterals(path, settings):
    cube = made_by(vtkCubeSource())
    cube.GetPointData().SetScalars(numpy_to_vtk(np.tile(np.uint8([0, 200, 0]), (24, 1)), deep=True))
    write_vtk(writer_for(path, **settings), path, cube)
    assert info(path)["triangles"] == 12
    assert list(draw(path)[48, 48] > 60) == [False, True, False]


@pytest.mark.parametrize(("space", "sign"), [("RAS", -1), ("LPS", 1)])
@pytest.mark.parametrize(("path", "settings"), WAYS_TO_WRITE)
def test_slicers_space_tag(path, settings, space, sign):
    shape, writer = ball(), writer_for(path, **settings)
    if path.endswith("vtk"):
        writer.SetHeader(f"3D Slicer output. SPACE={space}")
    else:
        tag = vtkStringArray()
        tag.SetName("SPACE")
        tag.InsertNextValue(space)
        shape.GetFieldData().AddArray(tag)
    write_vtk(writer, path, shape)
    assert_surface(path, arrays_of(shape)[0] * [sign, sign, 1], shape.GetNumberOfPolys())


def test_lines_alone_are_refused_with_a_remedy():
    write_vtk(writer_for("a.vtp"), "a.vtp", made_by(vtkLineSource()))
    assert "Tube" in refusal("a.vtp")


@pytest.mark.parametrize("encoding", ["ASCII", "B64BIN", "B64GZ"])
def test_gifti_is_ras(encoding):
    points, faces = arrays_of(ball())
    arrays = [
        gifti.GiftiDataArray(points, "pointset", "float32", encoding),
        gifti.GiftiDataArray(faces, "triangle", "int32", encoding),
    ]
    for path in ("a.surf.gii", "a.gii.gz"):
        nibabel.save(gifti.GiftiImage(darrays=arrays), path)
        assert_surface(path, points * [-1, -1, 1], len(faces))
        assert_cuts_are_refused(path)
    values = gifti.GiftiDataArray(points[:, 0], "shape", "float32", encoding)
    nibabel.save(gifti.GiftiImage(darrays=[values]), "a.shape.gii")
    assert "surf" in refusal("a.shape.gii")


def test_a_freesurfer_surface_lies_on_its_volume():
    volume = nibabel.MGHImage(noise(20, 30, 40, dtype=np.uint8), TILTED).header
    points, faces = arrays_of(ball())
    footer = {
        "head": np.array([2, 0, 20]),
        "valid": "1  # volume info valid",
        "filename": "orig.mgz",
        "volume": volume["dims"][:3],
        "voxelsize": volume["delta"],
        "cras": volume["Pxyz_c"],
        **dict(zip(["xras", "yras", "zras"], volume["Mdc"], strict=True)),
    }
    freesurfer.write_geometry("lh.pial", points, faces, volume_info=footer)
    to_lps = TO_LPS @ volume.get_vox2ras() @ np.linalg.inv(volume.get_vox2ras_tkr())
    assert_surface("lh.pial", nibabel.affines.apply_affine(to_lps, points), len(faces))
    freesurfer.write_geometry("lh.sphere", points, faces)
    assert_surface("lh.sphere", points * [-1, -1, 1], len(faces))
    assert_cuts_are_refused("lh.sphere")


@pytest.mark.parametrize("path", ["a.mgh", "a.mgz"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int32, np.float32])
def test_mgh(path, dtype):
    values = noise(2, 15, 16, 17, dtype=dtype)
    nibabel.save(nibabel.MGHImage(values.T, TILTED), path)
    assert assert_voxels(path, values[:, None], TO_LPS @ TILTED)["unit"] == "mm"
    assert_cuts_are_refused(path)
