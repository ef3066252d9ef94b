"""A file's voxels, and what is known of them."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._arrays import TYPES
from ._document import Document
from ._native import call, encode, ffi, library, text_of
from ._options import entries, option_named
from ._types import CData, Value


@dataclass(frozen=True, eq=False)
class Volume:
    """What `open` gives. `render` and `Scene` take it in its place."""

    data: NDArray[Any]  #: In data units, with NaN for the values that the file states as missing.
    axes: str  #: Of `data`: z, y and x, after t and c if there are several.
    index_to_lps: NDArray[np.float64]  #: 4x4, from x, y and z indices to the world.
    spacing: tuple[float, float, float]  #: Along x, y and z.
    unit: str | None  #: "mm", or None if the file has none.
    orientation: str  #: "plain", "anatomical" or "pictures".
    content: str | None  #: As the file states it, such as "ct".
    channel_names: list[str | None]
    value_units: list[str | None]
    label_names: dict[int, str]
    frame_times: list[float] | None

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.data, dtype) if copy else np.asarray(self.data, dtype)


def read_voxels(volume: CData) -> NDArray[Any]:
    header = library().opr_volume_header(volume)
    facts = library().opr_volume_describe(volume)
    size = list(header.size)
    data = np.empty((header.frames, header.channels, *size[::-1]), TYPES[header.type - 1])
    for frame, channel in np.ndindex(*data.shape[:2]):
        region = ffi.new("opr_region *", {"size": size, "channel": channel, "frame": frame})
        call("opr_volume_read", volume, region, ffi.from_buffer(data[frame, channel]))
    floats = np.result_type(data.dtype, np.float32)
    if header.slope != 1 or header.intercept != 0:
        data = (data * header.slope + header.intercept).astype(floats)
    if facts.missing == library().OPR_MISSING_STATED:
        gaps = (data >= facts.missing_range[0]) & (data <= facts.missing_range[1])
        data = np.where(gaps, np.nan, data).astype(floats) if gaps.any() else data
    return data


def describe(volume: CData) -> Volume:
    header = library().opr_volume_header(volume)
    facts = library().opr_volume_describe(volume)
    data = read_voxels(volume)
    single = tuple(axis for axis in (0, 1) if data.shape[axis] == 1)
    channels = [facts.channels[c] if facts.channels else None for c in range(header.channels)]
    labels = [facts.labels[i] for i in range(facts.label_count)]
    x, y, z = header.spacing_mm
    return Volume(
        data=data.squeeze(single),
        axes="".join(letter for axis, letter in enumerate("tczyx") if axis not in single),
        index_to_lps=np.array(list(header.index_to_lps)).reshape(4, 4).T,
        spacing=(x, y, z),
        unit="mm" if facts.unit else None,
        orientation=("plain", "anatomical", "pictures")[facts.orientation],
        content=text_of(library().opr_content_name(facts.content)) or None,
        channel_names=[(own and text_of(own.name)) or None for own in channels],
        value_units=[(own and text_of(own.unit)) or None for own in channels],
        label_names={own.label: text_of(own.name) for own in labels if own.name},
        frame_times=list(facts.frame_times[0 : header.frames]) if facts.frame_times else None,
    )


def open(path: str | os.PathLike[str], **options: Value) -> Volume:
    """Reads all of a volume file or folder.

    The options are those about reading, such as `series`, `array`, `axes` and `spacing`.
    """
    document = Document(None, "auto", 0)
    try:
        with document.held() as own:
            call("opr_document_add_volume_file", own, encode(path, "path"))
            for name, value in options.items():
                option = option_named(name)
                document.set(0, option, None if value is None else entries(option, value))
            volume = ffi.new("opr_volume **")
            call("opr_document_volume", own, 0, volume)
            return describe(volume[0])
    finally:
        document.close()
