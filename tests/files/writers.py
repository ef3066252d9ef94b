"""Writes arrays that are indexed by z, y and x."""

from pathlib import Path

import nibabel
import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter


def add_arrays(grid, arrays):
    for name, values in arrays.items():
        array = numpy_to_vtk(values.reshape(-1, *values.shape[3:]), deep=True)
        array.SetName(name)
        grid.GetPointData().AddArray(array)


def vtk_image(spacing=1, origin=(0, 0, 0), **arrays):
    image = vtkImageData()
    image.SetDimensions(next(iter(arrays.values())).shape[2::-1])
    image.SetSpacing(np.broadcast_to(spacing, 3))
    image.SetOrigin(origin)
    add_arrays(image, arrays)
    return image


def write_vtk(writer, path, data):
    writer.SetFileName(str(path))
    writer.SetInputData(data)
    assert writer.Write()


def write_vti(path, spacing=1, origin=(0, 0, 0), **arrays):
    write_vtk(vtkXMLImageDataWriter(), path, vtk_image(spacing, origin, **arrays))


def write_nifti(path, values):
    nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4)), path)


def write_nrrd(path, values, fields=""):
    head = (
        f"NRRD0004\ntype: {values.dtype.name.replace('float32', 'float')}\n"
        f"dimension: {values.ndim}\nsizes: {' '.join(map(str, values.shape[::-1]))}\n"
        f"endian: little\nencoding: raw\n{fields}\n"
    )
    Path(path).write_bytes(head.encode() + values.tobytes())
