"""DICOM files, written by pydicom."""

from pathlib import Path

import numpy as np
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid


def item(**tags):
    """A sequence of one item."""
    data = Dataset()
    for name, value in tags.items():
        setattr(data, name, value)
    return [data]


def dataset(pixels, **tags):
    """`pixels` are one image, or several frames. A tag of None is left out."""
    bits = 8 * pixels.itemsize
    usual = {
        "SOPClassUID": MRImageStorage,
        "SOPInstanceUID": generate_uid(),
        "SeriesInstanceUID": "1.2.3",
        "Modality": "MR",
        "NumberOfFrames": len(pixels) if pixels.ndim > 2 else None,
        "Rows": pixels.shape[-2],
        "Columns": pixels.shape[-1],
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": bits,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": int(pixels.dtype.kind == "i"),
        "PixelSpacing": [1, 1],
        "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
        "PixelData": np.ascontiguousarray(pixels).tobytes(),
    }
    return item(**{name: value for name, value in (usual | tags).items() if value is not None})[0]


def save(path, data, syntax=ExplicitVRLittleEndian):
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = syntax
    data.is_little_endian, data.is_implicit_VR = True, False
    Path(path).parent.mkdir(exist_ok=True)
    data.save_as(path, write_like_original=False)


def write_series(folder, values, depths=None, **tags):
    for z in range(len(values)) if depths is None else depths:
        save(f"{folder}/{z}.dcm", dataset(values[z], ImagePositionPatient=[0, 0, z], **tags))


def frame_groups(z, **groups):
    return item(PlanePositionSequence=item(ImagePositionPatient=[0, 0, z]), **groups)[0]
