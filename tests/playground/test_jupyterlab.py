"""The widget in a real JupyterLab, which the test starts on loopback with settings of its own."""

import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playground.driving import Driver

CELLS = [
    "import svm_qp as sq\nplay = sq.playground()\nplay",
    "print('now', len(play.problem.y), play.problem.C, round(play.solution.margin, 3))",
]
OFFLINE = [
    "--LabApp.news_url=",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@contextmanager
def jupyterlab(folder, cells):
    """The address of a notebook with these cells."""
    import nbformat

    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
    nbformat.write(notebook, folder / "play.ipynb")
    settings = folder / "settings" / "@jupyterlab" / "apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    token = secrets.token_hex()
    homes = ("JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME", "JUPYTERLAB_WORKSPACES")
    environment = {f"{name}_DIR": str(folder / name) for name in homes} | {
        "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        "IPYTHONDIR": str(folder / "ipython"),
        "JUPYTER_TOKEN": token,
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--ip=127.0.0.1", "--port=0"]
    command += ["--expose-app-in-browser", *OFFLINE]
    command += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | environment, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            found = (re.search(r"http://127\.0\.0\.1:[1-9]\d*", line) for line in process.stderr)
            yield f"{next(filter(None, found))[0]}/lab/tree/play.ipynb?token={token}"
        finally:
            process.terminate()
            process.communicate()


def command(page, name, **arguments):
    run = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
    page.evaluate(run, [name, arguments])


def run_cell(page, k):
    page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {k}")
    command(page, "notebook:run-cell")


def open_notebook(page, address):
    page.goto(address)
    page.wait_for_function(
        """() => {
          const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
          return kernel?.connectionStatus === "connected" && kernel.status === "idle";
        }"""
    )
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def test_the_widget_in_jupyterlab(browser, tmp_path):
    pytest.importorskip("jupyterlab")
    pytest.importorskip("anywidget")
    with jupyterlab(tmp_path, CELLS) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 1200})
        play, requested = Driver(page), []
        page.on("request", lambda request: requested.append(request.url))
        open_notebook(page, address)
        run_cell(page, 0)
        assert play.settle().facts["w"] == "(0, 2)"

        play.click("soft")
        play.type("C", 1000)
        play.drag((1, 1.5), (1, 1.1))
        play.tap(2.5, 0.0)
        assert len(play.points) == 9
        # In a notebook these keys would change the cell's type and undo the cell's edits.
        play.press("2", "Escape", "ArrowUp", "Shift+ArrowUp", "Enter", "Enter", "Control+z")
        assert [sign for _, _, sign in play.points[8:]] == [-1, 1]
        margin = float(play.facts["margin 2/‖w‖"])

        assert len(play.download("csv").read_text("utf-8-sig").split()) == 1 + 10

        run_cell(page, 1)
        printed = page.locator(".jp-OutputArea-output", has_text="now").inner_text().split()
        assert printed[:3] == ["now", "10", "1000.0"]
        assert float(printed[3]) == pytest.approx(margin, abs=1e-3)

        assert "dark" not in play["app"].get_attribute("class")
        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        page.wait_for_selector(".svm-playground #app.dark")
        local = address[: address.index("/lab")]
        assert all(url.removeprefix("blob:").startswith(local) for url in requested)
        page.close()
