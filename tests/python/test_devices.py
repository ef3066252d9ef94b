"""Arrays on the GPU, from whichever of CuPy, PyTorch and JAX are installed."""

import importlib
import os
import shutil
from pathlib import Path

import numpy as np
import opalray
import pytest
from numpy.testing import assert_array_equal

if not shutil.which("nvidia-smi") or opalray.Scene().backend != "cuda":
    pytest.skip("there is no GPU", allow_module_level=True)
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

SIZE = {"size": (96, 72)}


@pytest.fixture(params=["cupy", "torch", "jax.numpy"])
def to_gpu(request):
    library = pytest.importorskip(request.param)
    return library.asarray if request.param != "torch" else lambda a: library.asarray(a).cuda()


def to_host(array):
    return array.cpu().numpy() if hasattr(array, "cpu") else array.get()


def assert_alike(a, b, levels=2):
    a, b = np.asarray(a, int), np.asarray(b, int)
    assert np.ptp(b[..., :3]) > 50 and abs(a - b).max() <= levels


@pytest.mark.parametrize("dtype", ["float32", "uint8", "int16", "float16", "int32"])
@pytest.mark.parametrize("look", [{}, {"colormap": "ember"}, {"mode": "iso"}, {"preset": "mri"}])
def test_a_small_array_looks_as_on_the_host(blobs, to_gpu, dtype, look):
    array = (blobs + 0.4).astype(dtype)
    look = {"content": "scalar", **look, **SIZE}
    assert_alike(opalray.render(to_gpu(array), **look), opalray.render(array, **look))


def test_a_large_array_gets_a_like_look_from_a_sample(blobs, to_gpu):
    array = blobs.repeat(6, 0).repeat(6, 1).repeat(6, 2)
    view = {"eye": (300, -400, 300), "target": (96, 78, 60), **SIZE}
    sampled, whole = (np.asarray(opalray.render(a, **view), int) for a in (to_gpu(array), array))
    assert abs(sampled - whole).mean() < 1 and np.ptp(whole[..., 0]) > 50


def test_strides_channels_and_meshes(blobs, to_gpu):
    both = np.stack([blobs, blobs[::-1]], axis=1)
    options = {"axes": "zcyx", "mesh": (np.eye(3) * 20, [[0, 1, 2]]), **SIZE}
    strided = to_gpu(np.ascontiguousarray(both.swapaxes(0, 3).repeat(2, 0))).swapaxes(0, 3)[
        ..., ::2
    ]
    assert_alike(opalray.render(strided, **options), opalray.render(both, **options))


@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_work_on_another_stream_is_waited_for(blobs, name):
    xp = pytest.importorskip(name)
    place = {"device": "cuda"} if name == "torch" else {}
    values, live = xp.asarray(blobs, **place), xp.zeros(blobs.shape, dtype=xp.float32, **place)
    options = {"colormap": "ember", "range": (1, 200), "eye": (50, -70, 40), **SIZE}
    scene = opalray.Scene(live, **options)
    scene.render()
    large = xp.ones((1 << 28,), dtype=xp.float32, **place)
    stream = xp.cuda.Stream() if place else xp.cuda.Stream(non_blocking=True)
    importlib.import_module("cupy").cuda.Device().synchronize()
    with xp.cuda.stream(stream) if place else stream:
        for _ in range(300):
            large *= 1.0001
        live += values
        scene.volumes[0].update()
        picture = scene.render()
    scene.volumes[0].update(values)
    assert_alike(picture, scene.render(), 0)


@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_pixels_and_depth_stay_on_the_gpu(name):
    xp = pytest.importorskip(name)
    place = {"device": "cuda"} if name == "torch" else {}
    Path("fog.vp").write_text("1\n0\n1\n0\n0\n1\n4 0 0.1 9 0.1\n4 0 1 9 1\n4 0 1 1 1\n")
    view = {"eye": (9.5, 9.5, 99.5), "target": (9.5, 9.5, 0), "up": (0, 1, 0), "fov": 2}
    scene = opalray.Scene(xp.ones((20, 20, 20), **place), tf="fog.vp", background=(0, 0, 0), **view)
    out = xp.zeros((3, 4, 4), dtype=xp.uint8, **place)
    depth = xp.asarray(np.repeat([[50], [85], [np.inf]], 4, axis=1), **place)
    scene.render_into(out, depth=depth)
    assert to_host(out)[:, 1, 3] == pytest.approx(
        [0, 255 * (1 - 0.9**5), 255 * (1 - 0.9**20)], abs=1.5
    )
    assert_array_equal(to_host(out)[..., :3], np.asarray(scene.render(depth=depth))[..., :3])
    scene.set(legend=True)
    with pytest.raises(opalray.UnsupportedError, match="annotations"):
        scene.render_into(out)


def test_what_needs_the_host_says_so(blobs, to_gpu):
    with pytest.raises(opalray.UnsupportedError, match="host memory"):
        opalray.render(to_gpu(blobs), layout="four")
    with pytest.raises(opalray.UnsupportedError, match="device memory"):
        opalray.render(to_gpu(blobs), backend="cpu")
