"""Where the package keeps its libraries and its program, and what those need to start."""

import ctypes
from pathlib import Path

ROOT = Path(__file__).parent
PROGRAM = ROOT / "bin" / "opalray"


def load_opengl() -> list[Path]:
    """Loads OpenGL's dispatch libraries, and returns those for which the package's copy stood in.

    Drivers and windows work only with the system's own. The copies let a machine that has none load
    the rest, and draw volumes without OpenGL.
    """
    copies = []
    for soname in ("libGLdispatch.so.0", "libOpenGL.so.0", "libEGL.so.1"):
        try:
            ctypes.CDLL(soname)
        except OSError:
            copies.append(ROOT / "glvnd" / soname)
            ctypes.CDLL(str(copies[-1]))
    return copies


def default_environment() -> dict[str, str]:
    """For DCMTK to find its dictionary, and Mesa not to print about devices that it passes over."""
    dictionaries = ":".join(str(path) for path in sorted((ROOT / "share").glob("*.dic")))
    return {"DCMDICTPATH": dictionaries, "EGL_LOG_LEVEL": "fatal"}
