import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def blobs():
    """Two of different sizes and values, so that no flip or transposition goes unseen."""
    z, y, x = np.ogrid[:20, :26, :32]
    large = 200 * np.exp(-((x - 20) ** 2 + (y - 10) ** 2 + (z - 8) ** 2) / 30)
    small = 120 * np.exp(-((x - 7) ** 2 + (y - 19) ** 2 + (z - 14) ** 2) / 10)
    return (large + small).astype(np.float32)


@pytest.fixture
def program():
    """The pixels that `opalray render` gives."""

    def draw(*words):
        command = [os.environ["OPALRAY_PROGRAM"], "render", *map(str, words), "-o", "program.png"]
        subprocess.run(command, check=True, capture_output=True)
        return np.asarray(Image.open("program.png").convert("RGBA"))

    return draw


@pytest.fixture
def python():
    """Runs a script in a process of its own, and gives what it prints."""

    def run(script, **variables):
        command = [sys.executable, "-c", "import numpy as np, opalray\n" + script]
        done = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
