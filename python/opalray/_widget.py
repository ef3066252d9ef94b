"""The Jupyter widget. The browser sends what the user did, and the kernel draws it."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ._native import call, ffi, library
from ._scene import LAST, Scene


class View(anywidget.AnyWidget):  # type: ignore[misc]
    """Drag to orbit, and use the wheel to zoom. The sliders set the time and the range."""

    _esm = Path(__file__).with_name("widget.js").read_text(encoding="utf-8")
    picture = traitlets.Bytes().tag(sync=True)
    frames = traitlets.Int(1).tag(sync=True)
    frame = traitlets.Int(0).tag(sync=True)
    range = traitlets.List().tag(sync=True)  # empty without a volume
    limits = traitlets.List().tag(sync=True)

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene
        self.refresh()
        if self.range:
            low, high = self.range
            self.limits = [low - (high - low) / 2, high + (high - low) / 2]
        self.on_msg(self._hear)

    def refresh(self) -> None:
        """Shows what has been changed in the scene from Python."""
        span, volume, frames = ffi.new("double[2]"), ffi.new("opr_volume **"), [1]
        picture = self._scene.render().png()
        with self._scene._document.held() as own:
            for index in range(library().opr_document_volume_count(own)):
                call("opr_document_volume", own, index, volume)
                call("opr_document_range", own, LAST, span)
                frames.append(library().opr_volume_header(volume[0]).frames)
        with self.hold_sync():
            self.picture, self.frames = picture, max(frames)
            if len(frames) > 1:
                self.range, self.frame = list(span), self._scene.get("frame") or 0

    # Every message is answered, since the browser holds back the next until then.
    def _hear(self, _: object, change: dict[str, Any], __: object) -> None:
        failure = ""
        try:
            if "orbit" in change:
                self._scene.orbit(*change["orbit"])
            if "range" in change:
                self._scene.set(range=[float(end) for end in change["range"]])
            if "frame" in change:
                self._scene.set(frame=int(change["frame"]))
            self.refresh()
        except (ValueError, RuntimeError, OSError, MemoryError) as error:
            failure = str(error)
        finally:
            self.send({"failure": failure})
