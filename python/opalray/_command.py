"""The `opalray` command, which is the program that the package holds."""

import os
import signal
import sys

from ._paths import PROGRAM, default_environment, load_opengl


def environment() -> dict[str, str]:
    variables = default_environment() | dict(os.environ)
    if load_opengl():
        folders = [variables.get("LD_LIBRARY_PATH"), str(PROGRAM.parent.parent / "glvnd")]
        variables["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    return variables


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(PROGRAM, ["opalray", *sys.argv[1:]], environment())
