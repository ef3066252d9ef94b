"""DICOM pictures that hold several slices or few bits, and segmentations."""

import itertools
import struct

import numpy as np
import pytest
from dicom_writer import dataset, frame_groups, item, save, write_series
from program import assert_voxels, blob, draw, from_above, info, noise, placed, refusal
from pydicom.encaps import encapsulate
from pydicom.uid import JPEGLSLossless, SegmentationStorage
from pytest import approx

ORIENTATIONS = {
    "axial": [1, 0, 0, 0, 1, 0],
    "coronal": [1, 0, 0, 0, 0, -1],
    "sagittal": [0, 1, 0, 0, 0, -1],
    "oblique": [0.8, 0.6, 0, 0, 0, -1],
}


def csa_header(**entries):
    parts = [b"SV10\4\3\2\1", struct.pack("<2I", len(entries), 77)]
    for name, numbers in entries.items():
        parts.append(struct.pack("<64si4s3i", name.encode(), len(numbers), b"FD", 4, 6, 77))
        for text in [f"{number:.6f}\0".encode() for number in numbers] + [b""] * (6 - len(numbers)):
            parts += [struct.pack("<4i", len(text), len(text), 77, len(text)), text]
            parts.append(bytes(-len(text) % 4))
    return b"".join(parts)


def mosaic(values, orientation, normal, corner, **tags):
    """Tiles of 1.5 by 2 mm pixels, 3 mm apart. The first one's first pixel is at `corner`."""
    count, rows, columns = values.shape
    across = int(np.ceil(np.sqrt(count)))
    tiles = np.zeros((across**2, rows, columns), values.dtype)
    tiles[:count] = values
    picture = tiles.reshape(across, across, rows, columns).transpose(0, 2, 1, 3)
    margin = (
        (across - 1) / 2 * np.array([1.5 * columns, 2 * rows]) @ np.reshape(orientation, (2, 3))
    )
    data = dataset(
        picture.reshape(across * rows, across * columns),
        ImageType=["ORIGINAL", "PRIMARY", "M", "MOSAIC"],
        ImageOrientationPatient=orientation,
        ImagePositionPatient=list(np.round(corner - margin, 4)),
        PixelSpacing=[2, 1.5],
        SpacingBetweenSlices=3,
        **tags,
    )
    header = csa_header(NumberOfImagesInMosaic=[count], SliceNormalVector=normal)
    data.private_block(0x29, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", header)
    return data


@pytest.mark.parametrize(("name", "sign"), itertools.product(ORIENTATIONS, [1, -1]))
def test_mosaics_in_every_orientation_and_order(name, sign):
    right, down = np.reshape(ORIENTATIONS[name], (2, 3))
    normal, corner = np.cross(right, down), np.array([5, -7, 11])
    values = noise(2, 7, 6, 8)
    for t, frame in enumerate(values):
        data = mosaic(frame, ORIENTATIONS[name], sign * normal, corner, InstanceNumber=t + 1)
        save(f"bold/{t}.dcm", data)
    matrix = np.eye(4)
    first = corner if sign > 0 else corner - 3 * 6 * normal
    matrix[:3] = np.array([1.5 * right, 2 * down, 3 * normal, first]).T
    assert_voxels("bold", values[:, None, ::sign], matrix)


def test_an_enhanced_file_only_keeps_the_word():
    values = noise(5, 6, 7)
    tags = {"PerFrameFunctionalGroupsSequence": [frame_groups(z) for z in range(5)]}
    save("a.dcm", dataset(values, ImageType=["ORIGINAL", "PRIMARY", "M", "MOSAIC"], **tags))
    assert_voxels("a.dcm", values, placed())


def write_segmentation(path, segments, top=None):
    """Empty frames are left out. Segments hold fractions of `top`, if that is given."""
    keys = [(s, z) for s, z in np.ndindex(segments.shape[:2]) if segments[s, z].any()]
    frames = np.array([segments[key] for key in keys], np.uint8)
    data = dataset(
        frames,
        SOPClassUID=SegmentationStorage,
        SeriesInstanceUID="1.2.4",
        Modality="SEG",
        SegmentationType="FRACTIONAL" if top else "BINARY",
        MaximumFractionalValue=top,
        SpacingBetweenSlices=1,
        SegmentSequence=[
            item(SegmentNumber=s + 1, SegmentLabel=f"part {s + 1}")[0] for s in range(len(segments))
        ],
        PerFrameFunctionalGroupsSequence=[
            frame_groups(z, SegmentIdentificationSequence=item(ReferencedSegmentNumber=s + 1))
            for s, z in keys
        ],
    )
    if not top:
        data.BitsAllocated, data.BitsStored, data.HighBit = 1, 1, 0
        packed = np.packbits(frames, bitorder="little").tobytes()
        data.PixelData = packed + bytes(len(packed) % 2)
    save(path, data)


def test_binary_segments_are_labels_and_gaps_stay_empty():
    labels = noise(9, 5, 7) % 4  # frames of 35 bits start inside bytes
    labels[3:5] = 0
    write_segmentation("a.dcm", np.array([labels == label for label in (1, 2, 3)]))
    found = assert_voxels("a.dcm", labels, placed())
    assert found["content"] == "labels"
    assert (found["labels"], found["label_names"][2]) == ([1, 2, 3], "part 3")


def test_overlapping_segments_are_layers():
    segments = noise(2, 4, 5, 7) > 100
    write_segmentation("a.dcm", segments)
    assert_voxels("a.dcm", segments * np.reshape([1, 2], (2, 1, 1, 1)))


def test_fractional_segments_are_channels():
    segments = noise(2, 4, 5, 7)
    write_segmentation("a.dcm", segments, top=250)
    assert assert_voxels("a.dcm", segments / 250)["channel_names"] == ["part 1", "part 2"]


@pytest.mark.parametrize("top", [None, 255])
def test_a_segmentation_labels_its_scan(top):
    left, right = blob((6, 12, 12), 4), blob((18, 12, 12), 4)
    write_series("scan", (1000 * (left + right)).astype(np.uint16))
    write_segmentation("a.dcm", np.array([(left > 0.1) * (top or 1)]), top)
    picture = draw("scan", "--color", "1,1,1", "--labels", "a.dcm", *from_above(12, 12, 24))
    colourful = np.ptp(picture, axis=2) > 30
    assert colourful[:, :48].mean() > 0.05
    assert colourful[:, 48:].mean() == approx(0)


def test_a_cut_segmentation_is_refused():
    write_segmentation("a.dcm", noise(1, 4, 50, 70) > 100)
    assert info("a.dcm")["size"] == [70, 50, 4]
    with open("a.dcm", "r+b") as file:
        file.truncate(file.seek(0, 2) - 300)
    assert "cut short" in refusal("a.dcm")


# By the bits of a sample: 12 rows of the first 10 multiples of 7, encoded by pyjpegls.
JPEG_LS = {
    2: "ffd8fff7000b02000c000a01011100ffda0008010100000000a492a9ab7dff7fff7fff7fff7fff7fff7f"
    "ff40ffd9",
    6: "ffd8fff7000b06000c000a01011100ffda000801010000000080c0d69fddbf5fefff7fff7fff7fff7fff"
    "7fff7ffcffd9",
    7: "ffd8fff7000b07000c000a01011100ffda000801010000000080c0c0d69fddbaff3fff7fff7fff7fff7f"
    "ff7fff7ff0ffd9",
}


@pytest.mark.parametrize("bits", JPEG_LS)
def test_jpeg_ls_of_under_8_bits(bits):
    values = np.tile(7 * np.arange(10) % 2**bits, (12, 1)).astype(np.uint8)
    stream = encapsulate([bytes.fromhex(JPEG_LS[bits])])
    save(
        "a.dcm",
        dataset(values, BitsStored=bits, HighBit=bits - 1, PixelData=stream),
        JPEGLSLossless,
    )
    assert_voxels("a.dcm", values)
