"""Draws a document that is held into an array, with the depth of the caller's own geometry."""

import numpy as np

from ._arrays import (
    Borrowed,
    borrow_from_gpu,
    borrow_from_host,
    is_on_gpu,
    packed_floats,
    to_host,
)
from ._document import Document
from ._native import call, ffi, sized
from ._types import Array, CData


def view_of(document: Document) -> CData:
    view = sized("opr_view")
    call("opr_document_view", document.handles.document[0], view)
    return view


def borrow_pixels(out: Array) -> Borrowed:
    if not is_on_gpu(out) and not (isinstance(out, np.ndarray) and out.flags.writeable):
        raise TypeError("`out` must be a NumPy array that can be written, or an array on the GPU")
    pixels = borrow_from_gpu(out) if is_on_gpu(out) else borrow_from_host(out)
    if pixels.dtype != "uint8" or pixels.shape[2:] != (4,) or not pixels.is_packed():
        raise ValueError("`out` must be a contiguous array of height x width x 4 uint8")
    return pixels


def borrow_depth(depth: Array, projection: CData, pixels: Borrowed) -> Borrowed:
    """Turns distances along the line of sight into window depth, where the pixels lie."""
    if pixels.gpu is not None and not is_on_gpu(depth):
        raise ValueError("`depth` must be on the GPU, as `out` is")
    depth = to_host(depth).astype(np.float64) if pixels.gpu is None else packed_floats(depth)
    if tuple(depth.shape) != pixels.shape[:2]:
        raise ValueError(f"`depth` has the shape {tuple(depth.shape)}, not {pixels.shape[:2]}")
    gain, offset, is_perspective = projection[10], projection[14], projection[11] != 0
    clip_z = offset / depth.clip(1e-30, None) - gain if is_perspective else offset - gain * depth
    window = (clip_z / 2 + 0.5).clip(0, 1)
    if pixels.gpu is None:
        return borrow_from_host(np.ascontiguousarray(window, np.float32))
    return borrow_from_gpu(packed_floats(window))


def draw(document: Document, out: Array, depth: Array) -> None:
    pixels = borrow_pixels(out)
    stops = None if depth is None else borrow_depth(depth, view_of(document).projection, pixels)
    params = sized(
        "opr_draw_params",
        width=pixels.shape[1],
        height=pixels.shape[0],
        pixels=ffi.cast("void *", pixels.address),
        memory=pixels.gpu is not None,
        depth=ffi.cast("float *", stops.address if stops else 0),
        cancel=document.handles.cancel,
    )
    call("opr_session_draw_into", document.session(), document.handles.document[0], params)
