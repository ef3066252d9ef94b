"""A scene: volumes, meshes, a camera and measurements, and the pictures of them."""

import json
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _drawing
from ._arrays import borrow_voxels, to_host
from ._document import Document
from ._meshes import Mesh, mesh_of
from ._native import call, encode, ffi, library, sized, take_text, text_of
from ._options import OF_MESH, OF_SCENE, OF_VOLUME, entries, option_named, parse
from ._picture import Picture
from ._types import Array, Value
from ._volume import Volume

if TYPE_CHECKING:
    from ._widget import View

Path = str | os.PathLike[str]
LAST = -1


@dataclass(frozen=True, eq=False)
class Camera:
    """The view as it is drawn. The matrices are 4x4, and follow OpenGL."""

    size: tuple[int, int]
    eye: tuple[float, ...]
    target: tuple[float, ...]
    up: tuple[float, ...]
    view: NDArray[np.float64]
    projection: NDArray[np.float64]


class Layer:
    """One volume or mesh of a scene."""

    def __init__(self, scene: "Scene", scope: int, index: int) -> None:
        self._scene, self._scope, self._index = scene, scope, index

    def set(self, **options: Value) -> None:
        """Sets its options. None puts back the default."""
        self._scene._set(options, self._scope, self._index)

    def get(self, name: str) -> Value:
        """One of its options, or None if that is left to the data."""
        return self._scene._get(name, self._scope, self._index)


class VolumeLayer(Layer):
    """One volume of a scene."""

    def update(self, array: Array = None) -> None:
        """Says that its array has changed in place, or gives it another.

        The camera stays, and with the same shape and type so does the look.
        """
        self._scene._update(self._index, array)


class Scene:
    """Holds what is drawn, and keeps its voxels on the GPU between pictures.

    `source` is a volume as `add_volume` takes it. `backend` is "auto", "cuda" or "cpu", and
    `memory_budget` is in bytes. Any thread may use a scene; they take turns.
    """

    def __init__(
        self,
        source: Path | Volume | Array = None,
        /,
        *,
        backend: str = "auto",
        memory_budget: int = 0,
        **options: Value,
    ) -> None:
        self._begin(Document(None, backend, memory_budget))
        if source is not None:
            self.add_volume(source)
        self.set(**options)

    def _begin(self, document: Document) -> None:
        self._document = document
        self._arrays: dict[str, Any] = {}  # as they were given, by their names in the document
        self._meshes: dict[int, Mesh] = {}

    @classmethod
    def load(
        cls, path: Path, *, backend: str = "auto", memory_budget: int = 0, **options: Value
    ) -> Self:
        """Opens a scene file. The options override its own."""
        self = cls.__new__(cls)
        self._begin(Document(encode(path, "path"), backend, memory_budget))
        self.set(**options)
        return self

    def save(self, path: Path) -> None:
        """Writes a scene file. All volumes and meshes must have come from files."""
        with self._document.held() as own:
            call("opr_document_save", own, encode(path, "path"))

    def close(self) -> None:
        """Frees its memory now, and not when it is collected."""
        self._document.close()
        self._arrays.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a Scene cannot be copied or pickled; pass its files or arrays instead")

    # ---- Volumes and meshes ----

    def add_volume(self, source: Path | Volume | Array, /, **options: Value) -> VolumeLayer:
        """Adds a file or folder, what `open` gave, or an array on the host or the GPU.

        An array is indexed z, y, x, or as `axes` says. It is borrowed: after changing it, call
        `update` on the layer.
        """
        if isinstance(source, Volume):
            place = source.index_to_lps / [*source.spacing, 1]
            known = {"axes": source.axes, "spacing": source.spacing, "transform": place[:3]}
            return self.add_volume(source.data, **known | {"unit": source.unit} | options)
        for name in options:
            option_named(name)
        with self._document.held() as own:
            index = library().opr_document_volume_count(own)
            if not isinstance(source, str | os.PathLike):
                source = self._lend(f"<array {index}>", source, "source")
            call("opr_document_add_volume_file", own, encode(source, "source"))
        self._set(options, OF_VOLUME, index)
        return VolumeLayer(self, OF_VOLUME, index)

    def add_mesh(
        self, source: Path | Array, /, faces: Array = None, colors: Array = None, **options: Value
    ) -> Layer:
        """Adds a file, or vertices as rows of x, y, z. Those are points unless `faces` has rows of
        three indices. `colors` has a row for each vertex, from 0 to 1 or in bytes."""
        for name in options:
            option_named(name)
        with self._document.held() as own:
            index = library().opr_document_mesh_count(own)
            if isinstance(source, str | os.PathLike):
                call("opr_document_add_mesh_file", own, encode(source, "source"))
            else:
                mesh = mesh_of(source, faces, colors)
                call("opr_document_add_mesh", own, mesh.describe(), f"<mesh {index}>".encode())
                self._meshes[index] = mesh
        self._set(options, OF_MESH, index)
        return Layer(self, OF_MESH, index)

    @property
    def volumes(self) -> list[VolumeLayer]:
        """In the order in which they were added."""
        with self._document.held() as own:
            count = library().opr_document_volume_count(own)
        return [VolumeLayer(self, OF_VOLUME, index) for index in range(count)]

    @property
    def meshes(self) -> list[Layer]:
        """In the order in which they were added."""
        with self._document.held() as own:
            count = library().opr_document_mesh_count(own)
        return [Layer(self, OF_MESH, index) for index in range(count)]

    def _lend(self, name: str, array: Array, argument: str) -> str:
        self._document.lend(name, borrow_voxels(array, argument))
        self._arrays[name] = array
        return name

    def _update(self, index: int, array: Array) -> None:
        name = f"<array {index}>"
        if name not in self._arrays:
            raise ValueError("this volume came from a file, so it has no `array` to update")
        with self._document.held() as own:
            if not self._document.get(0, option_named("eye")):
                call("opr_document_orbit", own, 0, 0, 1)
            self._lend(name, self._arrays[name] if array is None else array, "array")

    # ---- Options ----

    def set(self, **options: Value) -> None:
        """Sets options of the scene, and of its last volume and mesh. None puts back the default.

        `mesh` adds one: a file, or vertices and faces.
        """
        mesh = options.pop("mesh", None)
        if mesh is not None:
            self.add_mesh(*(mesh if isinstance(mesh, tuple) else (mesh,)))
        self._set(options, OF_SCENE, LAST)

    def get(self, name: str) -> Value:
        """An option of the scene, or of its last volume or mesh. None if it is left to the data."""
        return self._get(name, OF_SCENE, LAST)

    def _set(self, options: dict[str, Any], scope: int, index: int) -> None:
        with self._document.held() as own:
            for name, value in options.items():
                option = option_named(name)
                place = index if option.scope == scope else LAST
                if name in ("labels", "mask") and hasattr(value, "shape"):
                    number = (
                        library().opr_document_volume_count(own) - 1 if place == LAST else place
                    )
                    value = self._lend(f"<labels {number}>", to_host(value), name)
                self._document.set(place, option, None if value is None else entries(option, value))

    def _get(self, name: str, scope: int, index: int) -> Value:
        option = option_named(name)
        with self._document.held():
            return parse(
                option, self._document.get(index if option.scope == scope else LAST, option)
            )

    # ---- The view ----

    @property
    def camera(self) -> Camera:
        """With all that the options leave open filled in."""
        with self._document.held():
            own = _drawing.view_of(self._document)
        view, projection = (np.array(list(m)).reshape(4, 4).T for m in (own.view, own.projection))
        size = (own.width, own.height)
        return Camera(size, tuple(own.eye), tuple(own.target), tuple(own.up), view, projection)

    def orbit(self, right: float = 0, up: float = 0, zoom: float = 1) -> None:
        """Turns the scene by these degrees, as a drag would, and magnifies it."""
        with self._document.held() as own:
            call("opr_document_orbit", own, np.radians(right), np.radians(up), zoom)

    def measure(self) -> dict[str, Any]:
        """What its rulers, angles, spheres and labels measure, as `--save-measurements` has it."""
        with self._document.held() as own:
            report: dict[str, Any] = json.loads(take_text("opr_document_measure", own))
        return report

    @property
    def backend(self) -> str:
        """The one that draws: "cuda" or "cpu"."""
        with self._document.held():
            info = library().opr_session_describe(self._document.session())
            return text_of(library().opr_backend_name(info.backend))

    # ---- Pictures ----

    def render(self, *, depth: Array = None) -> Picture:
        """Draws it, at its `size`.

        Rays stop at `depth`, which has each pixel's distance from the eye along the camera's axis.
        """
        with self._document.held():
            size = self._document.get(0, option_named("size"))
            width, height = map(int, size.split(",")) if size else self._default_size()
            pixels = np.empty((height, width, 4), np.uint8)
            _drawing.draw(self._document, pixels, depth)
        return Picture(pixels)

    def _default_size(self) -> tuple[int, int]:
        view = _drawing.view_of(self._document)
        return view.width, view.height

    def render_into(self, out: Array, *, depth: Array = None) -> None:
        """Draws it into an array of height x width x 4 uint8, whose size it takes.

        On the GPU that gets the volumes alone, premultiplied, and `depth` must lie there too.
        """
        if len(getattr(out, "shape", ())) != 3:
            raise ValueError("`out` must be an array of height x width x 4 uint8")
        with self._document.held():
            self._document.set(0, option_named("size"), [f"{out.shape[1]},{out.shape[0]}"])
            _drawing.draw(self._document, out, depth)

    def export(self, path: Path, *, still: bool = False, progress: bool = True) -> None:
        """Writes a PNG. With `turntable`, `keyframe` or `play` it writes a movie instead, unless
        `still`: an MP4 through ffmpeg, or numbered PNGs. That shows a bar, if `progress`."""
        from tqdm.auto import tqdm  # which is slow to import

        bars: list[Any] = []

        def advance(_: object, done: int, count: int) -> None:
            if not bars:
                bars.append(tqdm(total=count, unit="frame", disable=not progress))
            bars[0].update(done - bars[0].n)

        with self._document.held() as own:
            handles = self._document.handles
            hear = handles.callback("void(void *, int, int)", advance)
            params = sized("opr_export_params", still=still, progress=hear, cancel=handles.cancel)
            try:
                call(
                    "opr_session_export",
                    self._document.session(),
                    own,
                    encode(path, "path"),
                    params,
                )
                for bar in bars:
                    advance(ffi.NULL, bar.total, bar.total)
            finally:
                for bar in bars:
                    bar.close()

    def show(self) -> None:
        """Opens a copy of the scene in the window, and waits until that is closed."""
        from ._window import show

        show(self)

    def view(self, size: tuple[int, int] | None = None) -> "View":
        """A Jupyter widget to orbit, zoom and step through it. It needs `opalray[notebook]`."""
        try:
            from ._widget import View
        except ModuleNotFoundError as missing:
            raise ImportError("the widget needs: pip install 'opalray[notebook]'") from missing
        self.set(size=size or self.get("size") or (640, 480))
        return View(self)


def render(source: Path | Volume | Array, /, *, depth: Array = None, **options: Value) -> Picture:
    """Draws one picture of a file, a folder or an array.

    For several, a `Scene` is quicker. `opalray.options()` lists the options.
    """
    with Scene(source, **options) as scene:
        return scene.render(depth=depth)
