"""Volume rendering on CUDA or the CPU: an array in, a picture out.

Options have the names of the program's, with underscores. Vectors are x, y, z, and arrays are
indexed z, y, x.
"""

import importlib
from typing import TYPE_CHECKING

from ._errors import FormatError, Note, UnsupportedError

if TYPE_CHECKING:
    from ._options import options
    from ._picture import Picture
    from ._scene import Camera, Layer, Scene, VolumeLayer, render
    from ._volume import Volume, open
else:

    def __getattr__(name: str) -> object:
        """The rest is imported when first used, so that the command starts without NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'opalray' has no attribute {name!r}")
        homes = {"options": "._options", "open": "._volume"}
        return getattr(importlib.import_module(homes.get(name, "._scene"), __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Camera",
    "FormatError",
    "Layer",
    "Note",
    "Picture",
    "Scene",
    "UnsupportedError",
    "Volume",
    "VolumeLayer",
    "open",
    "options",
    "render",
]
