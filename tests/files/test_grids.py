"""Simulations' grids: rectilinear and parallel VTK files, and XDMF."""

import select
import socket
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import assert_cuts_are_refused, assert_voxels, info, noise, placed, refusal
from pytest import approx
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkRectilinearGrid
from vtkmodules.vtkFiltersCore import vtkProbeFilter
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource
from vtkmodules.vtkIOLegacy import vtkDataSetWriter, vtkRectilinearGridWriter
from vtkmodules.vtkIOParallelXML import vtkXMLPImageDataWriter
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter, vtkXMLRectilinearGridWriter
from writers import add_arrays, write_vtk


def write_rectilinear(path, x, y, z, values):
    """Values that are one fewer than the coordinates belong to the cells."""
    grid = vtkRectilinearGrid()
    grid.SetDimensions(len(x), len(y), len(z))
    for axis, at in zip("XYZ", (x, y, z), strict=True):
        getattr(grid, f"Set{axis}Coordinates")(numpy_to_vtk(np.array(at, float), deep=True))
    add_arrays(grid, {"v": values})
    if values.shape[2] < len(x):
        grid.GetCellData().ShallowCopy(grid.GetPointData())
        grid.GetPointData().Initialize()
    writer = vtkXMLRectilinearGridWriter() if path.endswith("vtr") else vtkRectilinearGridWriter()
    if "binary" in path:
        writer.SetFileTypeToBinary()
    write_vtk(writer, path, grid)


RECTILINEAR = ["a.vtr", "a.vtk", "binary.vtk"]


@pytest.mark.parametrize("path", RECTILINEAR)
def test_even_coordinates_keep_every_value(path):
    axes = 5 + np.arange(7) / 2, 2 * np.arange(6), 9 - 3 * np.arange(5)
    write_rectilinear(path, *axes, noise(5, 6, 7))
    assert_voxels(path, noise(5, 6, 7), placed((0.5, 2, -3), (5, 0, 9)))
    assert_cuts_are_refused(path)
    write_rectilinear(path, *axes, noise(4, 5, 6))
    assert_voxels(path, noise(4, 5, 6), placed((0.5, 2, -3), (5.25, 1, 7.5)))


@pytest.mark.parametrize("path", RECTILINEAR)
def test_uneven_coordinates_are_resampled_in_place(path):
    x, y, z = np.array([0, 1, 2, 4, 8.0]), np.arange(4.0), np.array([10, 10.5, 12])
    write_rectilinear(path, x, y, z, x + 10 * y[:, None] + 100 * z[:, None, None])
    found = info(path)
    k, j, i = np.indices(found["size"][::-1])
    spacing = np.array([8, 3, 2]) / (np.array(found["size"]) - 1)
    expected = i * spacing[0] + 10 * j * spacing[1] + 100 * (10 + k * spacing[2])
    assert_voxels(path, expected, placed(spacing, (0, 0, 10)))
    assert spacing == approx([1, 1, 0.5])


def test_coordinates_that_turn_back_are_refused():
    write_rectilinear("a.vtr", [0, 2, 1], [0, 1], [0, 1], noise(2, 2, 3))
    assert "coordinates" in refusal("a.vtr")


@pytest.mark.parametrize("ghost_layers", [0, 2])
def test_the_pieces_of_a_parallel_image(ghost_layers):
    source = vtkRTAnalyticSource()
    source.SetWholeExtent(-4, 7, 0, 9, 2, 10)
    writer = vtkXMLPImageDataWriter()
    writer.SetInputConnection(source.GetOutputPort())
    writer.SetFileName("a.pvti")
    writer.SetNumberOfPieces(5)
    writer.SetEndPiece(4)
    writer.SetGhostLevel(ghost_layers)
    writer.Write()
    source.UpdateWholeExtent()
    expected = vtk_to_numpy(source.GetOutput().GetPointData().GetScalars()).reshape(9, 10, 12)
    assert_voxels("a.pvti", expected, placed(origin=(-4, 0, 2)))
    assert_cuts_are_refused("a_3.vti", "a.pvti")
    Path("a_3.vti").unlink()
    assert "a_3.vti" in refusal("a.pvti")


def xdmf_grid(item, center="Node", more=""):
    return f"""<Grid GridType="Uniform">{more}
      <Topology TopologyType="3DCoRectMesh" Dimensions="5 6 7"/>
      <Geometry GeometryType="ORIGIN_DXDYDZ">
        <DataItem Dimensions="3">30 20 10</DataItem><DataItem Dimensions="3">3 2 1</DataItem>
      </Geometry>
      <Attribute Name="heat" Center="{center}">{item}</Attribute></Grid>"""


def write_xdmf(grids):
    head = '<?xml version="1.0"?>\n<!DOCTYPE Xdmf SYSTEM "Xdmf.dtd" []>\n'
    Path("a.xdmf").write_text(f'{head}<Xdmf Version="2.0"><Domain>{grids}</Domain></Xdmf>')


def item(text, kind="HDF", dimensions="5 6 7", more=""):
    return f'<DataItem Format="{kind}" Dimensions="{dimensions}" {more}>\n {text}\n</DataItem>'


def test_xdmf_points_and_cells():
    with h5py.File("a.h5", "w") as file:
        file["points"], file["cells"] = noise(5, 6, 7), noise(4, 5, 6, 3)
    write_xdmf(xdmf_grid(item("a.h5:/points")))
    assert_voxels("a.xdmf", noise(5, 6, 7), placed((1, 2, 3), (10, 20, 30)))
    assert_cuts_are_refused("a.xdmf")
    assert_cuts_are_refused("a.h5", "a.xdmf")
    write_xdmf(xdmf_grid(item("a.h5:/cells", dimensions="4 5 6 3"), "Cell"))
    found = info("a.xdmf")
    assert np.array(found["index_to_lps"]) == approx(placed((1, 2, 3), (10.5, 21, 31.5)))
    assert found["size"] == [6, 5, 4]


def test_xdmf_binary_and_text():
    values = noise(5, 6, 7)
    Path("a.bin").write_bytes(b"head" + values.astype(">f8").tobytes())
    write_xdmf(xdmf_grid(item("a.bin", "Binary", more='Precision="8" Endian="Big" Seek="4"')))
    assert_voxels("a.xdmf", values)
    write_xdmf(xdmf_grid(item(" ".join(map(str, values.flat)), "XML")))
    assert_voxels("a.xdmf", values)


def test_xdmf_steps_out_of_one_array():
    values = noise(3, 5, 6, 7)
    with h5py.File("a.h5", "w") as file:
        file["all"] = values
    steps = ""
    for step in range(3):
        box = item(f"{step} 0 0 0  1 1 1 1  1 5 6 7", "XML", "3 4")
        slab = f'<DataItem ItemType="HyperSlab">{box}{item("a.h5:/all")}</DataItem>'
        steps += xdmf_grid(slab, more=f'<Time Value="{step / 4}"/>')
    write_xdmf(f'<Grid GridType="Collection" CollectionType="Temporal">{steps}</Grid>')
    assert assert_voxels("a.xdmf", values[:, None])["frame_times"] == [0, 0.25, 0.5]


def test_xdmf_faults_are_named():
    with h5py.File("a.h5", "w") as file:
        file["turned"] = noise(7, 6, 5)
    write_xdmf(xdmf_grid(item("a.h5:/turned")))
    assert "does not fit" in refusal("a.xdmf")
    write_xdmf(xdmf_grid(item("a.h5:/turned")).replace("3DCoRectMesh", "Tetrahedron"))
    assert "Resample" in refusal("a.xdmf")


def test_a_url_is_not_followed():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        write_xdmf(xdmf_grid(item(f"{url}.h5:/v")))
        Path("a.xdmf").write_text(Path("a.xdmf").read_text().replace("Xdmf.dtd", f"{url}.dtd"))
        Path("a.pvti").write_text(
            '<VTKFile type="PImageData"><PImageData WholeExtent="0 1 0 1 0 1">'
            f'<Piece Extent="0 1 0 1 0 1" Source="{url}.vti"/></PImageData></VTKFile>'
        )
        for path in ("a.xdmf", "a.pvti", f"{url}.nc"):
            refusal(path)
        assert select.select([server], [], [], 0)[0] == []


@pytest.mark.parametrize("writer", [vtkXMLImageDataWriter, vtkDataSetWriter])
def test_points_outside_a_resampled_source_are_missing(writer):
    source, grid, probe = vtkRTAnalyticSource(), vtkImageData(), vtkProbeFilter()
    grid.SetExtent(5, 14, 0, 4, 0, 3)  # the source ends at 10
    probe.SetSourceConnection(source.GetOutputPort())
    probe.SetInputData(grid)
    probe.Update()
    path = "a.vti" if writer is vtkXMLImageDataWriter else "a.vtk"
    write_vtk(writer(), path, probe.GetOutput())
    written = vtk_to_numpy(probe.GetOutput().GetPointData().GetArray("RTData")).reshape(4, 5, 10)
    assert_voxels(path, np.where(np.arange(5, 15) > 10, np.nan, written))
    assert_voxels([path, "--missing", "none"], written)
