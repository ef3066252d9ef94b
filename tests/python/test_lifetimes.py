"""Garbage collection, threads, forks, Ctrl+C and the end of the program."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opalray
import pytest
from numpy.testing import assert_array_equal

NOISE = "a = np.random.default_rng(1).random((64, 64, 64), np.float32)\n"
SLOW = (
    NOISE
    + "scene = opalray.Scene(a, backend='cpu', size=(3000, 3000), refine=64, opacity_unit=1e4)\n"
)
TRIANGLE = np.eye(3) * 20, [[0, 1, 2]]


def test_a_scene_keeps_its_array_for_as_long_as_it_needs_it(blobs):
    array = blobs.copy()
    kept = weakref.ref(array)
    layer = opalray.Scene(size=(40, 30)).add_volume(array)
    del array
    gc.collect()
    assert_array_equal(layer._scene.render(), opalray.render(blobs, size=(40, 30)))
    layer._scene.cycle = layer
    del layer
    gc.collect()
    assert kept() is None


def test_a_closed_scene_says_so(blobs):
    with opalray.Scene(blobs) as scene:
        layer = scene.volumes[0]
    scene.close()
    with pytest.raises(ValueError, match="closed"):
        layer.set(mode="mip")


@pytest.mark.parametrize("options", [{}, {"mesh": TRIANGLE}])
def test_threads_share_a_scene_and_have_their_own(blobs, options):
    shared = opalray.Scene(blobs, size=(60, 40), **options)

    def draw(turn):
        gc.collect()
        return (shared if turn % 2 else opalray.Scene(blobs, size=(60, 40), **options)).render()

    with ThreadPoolExecutor(4) as pool:
        for picture in pool.map(draw, range(16)):
            assert_array_equal(picture, shared.render())


def test_forked_workers_draw_with_their_parents_scene(python):
    said = python(f"""import multiprocessing
{NOISE}scene = opalray.Scene(a, backend="cpu", size=(40, 30))
expected = np.asarray(scene.render())
with_mesh = opalray.Scene(a, size=(8, 8), mesh=(np.eye(3),))
with_mesh.render()
def work(_):
    try:
        with_mesh.render()
    except opalray.UnsupportedError as error:
        return (scene.render() == expected).all() and "forked" in str(error)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, range(4)).count(True), (scene.render() == expected).all())""")
    assert said == "4 True\n"


def test_other_threads_run_and_ctrl_c_stops_a_long_picture(python):
    said = python(f"""import os, signal, threading, time
{SLOW}scene.camera
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
start = time.monotonic()
try:
    scene.render()
except KeyboardInterrupt:
    print(time.monotonic() - start)
scene.set(size=(8, 8))
scene.render()""")
    assert 0.4 < float(said) < 5


def test_python_may_fork_or_end_while_a_thread_draws(python):
    said = python(f"""import os, threading, time
{SLOW}threading.Thread(target=scene.render, daemon=True).start()
time.sleep(0.5)
if not os.fork():
    try:
        scene.render()
    except ValueError as error:
        print(error)
else:
    print(os.wait()[1])""")
    assert said == "the scene was in use when this process was forked; make a new one\n0\n"


def test_every_name_is_there_before_any_library_is_loaded(python):
    assert all(getattr(opalray, name).__doc__ for name in dir(opalray))
    assert "libopalray" not in python("print(open('/proc/self/maps').read())")
