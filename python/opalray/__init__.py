"""Volume rendering on CUDA or the CPU: an array in, a picture out.

Options have the names of the program's, with underscores. Vectors are x, y, z, and arrays are
indexed z, y, x.
"""

from ._errors import FormatError, Note, UnsupportedError
from ._options import options
from ._picture import Picture
from ._scene import Camera, Layer, Scene, VolumeLayer, render
from ._volume import Volume, open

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
