"""A picture on the host."""

import os
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._native import call, encode, ffi, library


class Picture:
    """NumPy takes it as height x width x 4 bytes, top row first, and a notebook shows it."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        #: Red, green, blue and straight alpha.
        self.pixels = pixels

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def __repr__(self) -> str:
        return f"<opalray.Picture of {self.pixels.shape[1]}x{self.pixels.shape[0]} pixels>"

    def png(self) -> bytes:
        """The picture as a PNG file holds it."""
        data, size = ffi.new("void **"), ffi.new("size_t *")
        call("opr_png_encode", *self._as_opengl_has_it(), data, size)
        try:
            return bytes(ffi.buffer(data[0], size[0]))
        finally:
            library().free(data[0])

    _repr_png_ = png

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a PNG, whole or not at all."""
        if not os.fspath(path).lower().endswith(".png"):
            raise ValueError(f"`path` must end in .png, which {os.fspath(path)} does not")
        call("opr_png_write", encode(path, "path"), *self._as_opengl_has_it())

    def _as_opengl_has_it(self) -> tuple[int, int, Any]:
        """Premultiplied, with the bottom row first."""
        height, width = self.pixels.shape[:2]
        rows = np.array(self.pixels[::-1], np.uint8, order="C").reshape(height, width, 4)
        if rows[..., 3].min() < 255:
            rows[..., :3] = (rows[..., :3].astype(np.uint16) * rows[..., 3:] + 127) // 255
        return width, height, ffi.from_buffer("uint8_t[]", rows)
