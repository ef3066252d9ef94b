"""A document and its session, made safe for threads, forks, Ctrl+C and garbage collection."""

import atexit
import contextlib
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from ._arrays import Borrowed
from ._errors import warn
from ._native import call, encode, ffi, library, sized, take_text, text_of
from ._options import Option
from ._types import CData

BACKENDS = ("auto", "cuda", "cpu")


class Handles:
    """All that C points to. It has no way back to its Document, so it goes when that does."""

    def __init__(self) -> None:
        self.document = ffi.new("opr_document **")
        self.session = ffi.new("opr_session **")
        self.arrays: dict[str, Borrowed] = {}
        self.notes: list[str] = []
        self.raised: list[BaseException] = []  # by callbacks; anything here cancels the call
        self.note = self.callback(
            "void(void *, char *)", lambda _, text: self.notes.append(text_of(text))
        )
        self.goes_on = self.callback("_Bool(void *, double)", lambda *_: not self.raised, False)
        self.cancel = self.callback("_Bool(void *)", lambda _: bool(self.raised), True)

    def callback(self, signature: str, function: Callable[..., Any], failed: CData = None) -> CData:
        """Python runs signal handlers in it, so this is where Ctrl+C arrives during a long call."""
        return ffi.callback(signature, function, failed, lambda _, e, __: self.raised.append(e))

    def destroy(self) -> None:
        library().opr_session_destroy(self.session)
        library().opr_document_destroy(self.document)
        self.arrays.clear()


class Document:
    def __init__(self, path: bytes | None, backend: str, memory_budget: int) -> None:
        if backend not in BACKENDS:
            raise ValueError(f"`backend` has no {backend!r}; choose from {', '.join(BACKENDS)}")
        if memory_budget < 0:
            raise ValueError("`memory_budget` is a number of bytes, and cannot be negative")
        self.backend, self.memory_budget = backend, memory_budget
        self.handles = own = Handles()
        self.lock = threading.Lock()
        self.user: int | None = None  # the thread that holds the lock
        self.refusal = ""
        self.finalizer = weakref.finalize(self, own.destroy)
        self.finalizer.atexit = False
        _documents.add(self)
        params = sized(
            "opr_document_params",
            log=[own.note],
            progress=[own.goes_on],
            memory_budget=memory_budget,
        )
        with self.held():
            if path is None:
                call("opr_document_create", params, own.document)
            else:
                call("opr_document_open", path, params, own.document)

    @contextlib.contextmanager
    def held(self) -> Iterator[Any]:
        """Gives one thread the C document, and afterwards passes on what the callbacks heard."""
        own = self.handles
        if self.user == threading.get_ident():
            raise RuntimeError("the scene is busy, and cannot be used from within its own call")
        notes: list[str] = []
        try:
            with self.lock:
                if self.refusal:
                    raise ValueError(self.refusal)
                try:
                    self.user = threading.get_ident()
                    yield own.document[0]
                finally:
                    self.user = None
                    notes, own.notes = own.notes, notes
                    raised, own.raised = own.raised, []
                    if raised:
                        raise raised[0] from None
        finally:
            for note in notes:
                warn(note)

    def close(self) -> None:
        if not self.refusal:
            with self.held():
                self.refusal = "the scene is closed"
                self.finalizer()

    # ---- These need the document held. ----

    def session(self) -> CData:
        own = self.handles
        if not own.session[0]:
            gpus = [array.gpu for array in own.arrays.values() if array.gpu is not None]
            params = sized(
                "opr_session_params",
                backend=BACKENDS.index(self.backend),
                log=[own.note],
                memory_budget=self.memory_budget,
                gpu=gpus[0] if gpus else 0,
                defers_opengl=True,
            )
            call("opr_session_create", params, own.session)
        return own.session[0]

    def lend(self, name: str, array: Borrowed) -> None:
        call("opr_document_lend_array", self.handles.document[0], name.encode(), array.describe())
        self.handles.arrays[name] = array

    def get(self, index: int, option: Option) -> str:
        return take_text("opr_document_get", self.handles.document[0], index, option.name.encode())

    def set(self, index: int, option: Option, entries: list[str] | None) -> None:
        """Replaces a repeated option's entries. A failure changes nothing."""

        def put(texts: list[str] | None) -> None:
            values = [encode(text, option.name.replace("-", "_")) for text in texts or []]
            for value in [ffi.NULL] * (texts is None or option.repeats) + values:
                call(
                    "opr_document_set", self.handles.document[0], index, option.name.encode(), value
                )

        before = self.get(index, option).splitlines() if option.repeats else None
        try:
            put(entries)
        except BaseException:
            if before is not None:
                put(before)
            raise


_documents: weakref.WeakSet[Document] = weakref.WeakSet()


def _forget_parents_sessions() -> None:
    """A child cannot use or destroy what its parent had on the GPU, so it starts afresh."""
    for document in _documents:
        document.handles.session[0] = ffi.NULL
        if document.lock.locked():
            document.refusal = "the scene was in use when this process was forked; make a new one"
            document.lock, document.user = threading.Lock(), None
            document.finalizer.detach()


@atexit.register
def _stop_drawing() -> None:
    """No daemon thread may be inside a driver while that shuts down."""
    for document in list(_documents):
        document.handles.raised.append(SystemExit())
        with document.lock:
            document.refusal = "Python is exiting"
            document.finalizer.detach()


os.register_at_fork(after_in_child=_forget_parents_sessions)
