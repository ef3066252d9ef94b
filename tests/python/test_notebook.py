"""The example notebook, and its widget in a real browser."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import TimeoutError, expect, sync_playwright

EXAMPLE = Path(__file__).parents[2] / "examples" / "tour.ipynb"
CELL = """import numpy as np, opalray
t, z, y, x = np.ogrid[:4, :24, :24, :24]
ball = np.exp(-((x - 5 - 4 * t) ** 2 + (y - 8) ** 2 + (z - 12) ** 2) / 20)
opalray.Scene(ball, axes="tzyx").view(size=(240, 180))"""


@pytest.fixture(autouse=True)
def _jupyter_keeps_to_this_folder(monkeypatch, tmp_path):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def test_the_example_runs():
    notebook = NotebookClient(nbformat.read(EXAMPLE, 4), timeout=200).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
    assert len(list(Path().glob("turn-*.png"))) == 12


@pytest.fixture
def address():
    cells = [nbformat.v4.new_code_cell(CELL)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), "view.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command = [sys.executable, "-m", "notebook", *options, f"--IdentityProvider.token={token}"]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/notebooks/view.ipynb?token={token}"
        finally:
            server.terminate()


def run_cell(page):
    """Jupyter drops a run that comes before its kernel or its widgets are ready, and may say so."""
    page.add_locator_handler(page.locator(".jp-Dialog"), lambda: page.keyboard.press("Escape"))
    image = page.locator("img.opalray-picture")
    for _ in range(12):
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        page.wait_for_timeout(500)
        expect(page.locator(".jp-InputPrompt").first).not_to_contain_text("*", timeout=90_000)
        with contextlib.suppress(TimeoutError):
            image.wait_for(timeout=8000)
            break
    return image


def test_the_widget_orbits_zooms_and_slides(address):
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(90_000)
        page.goto(address)
        image = run_cell(page)
        measure = """(image) => {
            const canvas = new OffscreenCanvas(240, 180).getContext("2d");
            canvas.drawImage(image, 0, 0);
            const bytes = canvas.getImageData(0, 0, 240, 180).data;
            let count = 0, sum = 0;
            for (let i = 0; i < 240 * 180; i++) if (bytes[4 * i] > 50) count++, sum += i % 240;
            return {count, x: sum / count};
        }"""

        def await_picture(is_right):
            deadline = time.monotonic() + 60
            while not is_right(seen := image.evaluate(measure)):
                assert time.monotonic() < deadline, seen
                time.sleep(0.1)
            return seen

        first = await_picture(lambda seen: seen["count"] > 100)
        assert first["x"] < 110
        page.locator("input[name=Time]").fill("3")
        await_picture(lambda seen: seen["count"] and seen["x"] > first["x"] + 20)
        page.locator("input[name=Time]").fill("0")
        await_picture(lambda seen: seen == first)

        box = image.bounding_box()
        page.mouse.move(box["x"] + 20, box["y"] + 90)
        page.mouse.down()
        page.mouse.move(box["x"] + 200, box["y"] + 90, steps=12)  # half a turn
        page.mouse.up()
        turned = await_picture(lambda seen: seen["count"] and seen["x"] > 135)
        page.mouse.wheel(0, 100)
        page.mouse.wheel(0, 100)
        smaller = await_picture(lambda seen: 0 < seen["count"] < 0.7 * turned["count"])
        low = page.locator("input[name=Low]")
        low.fill(str(0.85 * float(page.locator("input[name=High]").input_value()))[:5].rstrip("0"))
        await_picture(lambda seen: seen["count"] < 0.5 * smaller["count"])
