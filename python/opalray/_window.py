"""Shows a scene in the program's window. That is a process of its own, so arrays go by files."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from ._arrays import borrow_voxels, to_host
from ._command import environment
from ._document import Document
from ._native import call, library, text_of
from ._options import OF_MESH, OF_SCENE, OF_VOLUME, option_named, table
from ._paths import PROGRAM
from ._scene import Scene


def copy_options(
    old: Document, new: Document, scope: int, index: int, files: dict[str, str]
) -> None:
    # Setting a slice's window discards its range, so that comes last.
    for option in sorted(table().values(), key=lambda option: option.name == "slice-range"):
        if option.scope == scope and option.name != "mesh":
            text = old.get(index, option)
            if text != new.get(index, option):
                text = files.get(text, text)
                new.set(index, option, text.splitlines() if option.repeats else [text])


def save_with_files(scene: Scene, folder: Path) -> Path:
    old, new = scene._document, Document(None, "auto", 0)
    with old.held() as theirs, new.held() as ours:
        files = {
            name: str(folder / f"{name[1:-1].replace(' ', '-')}.npy") for name in scene._arrays
        }
        for name, array in scene._arrays.items():
            np.save(files[name], np.asarray(borrow_voxels(to_host(array), "source").keeper))
        for index in range(library().opr_document_volume_count(theirs)):
            path = text_of(library().opr_document_volume_path(theirs, index))
            call("opr_document_add_volume_file", ours, os.fsencode(files.get(path, path)))
            copy_options(old, new, OF_VOLUME, index, files)
        for index in range(library().opr_document_mesh_count(theirs)):
            path = old.get(index, option_named("mesh")) or str(folder / f"mesh-{index}.ply")
            call("opr_document_add_mesh_file", ours, os.fsencode(path))
            copy_options(old, new, OF_MESH, index, files)
            if index in scene._meshes:
                scene._meshes[index].write_ply(Path(path))
                new.set(index, option_named("mesh_scale"), ["1"])
        copy_options(old, new, OF_SCENE, 0, files)
        call("opr_document_save", ours, os.fsencode(folder / "scene.json"))
    new.close()
    return folder / "scene.json"


def show(scene: Scene) -> None:
    if not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        raise RuntimeError("there is no display; use render(), or in a notebook view()")
    with tempfile.TemporaryDirectory(prefix="opalray-") as folder:
        command: list[str | Path] = [
            PROGRAM,
            "--backend",
            scene._document.backend,
            save_with_files(scene, Path(folder)),
        ]
        done = subprocess.run(command, env=environment(), stderr=subprocess.PIPE, check=False)
    if done.returncode:
        raise RuntimeError(os.fsdecode(done.stderr).strip() or "the window ended abnormally")
