"""Start the playground and drive it in Chromium. The benchmark and the screenshot use this too."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

PATIENCE = 180  # seconds. Waits end on a state, so this counts only when something is wrong.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
APP = "document.querySelector('.svm-playground').playground"


def find_chromium():
    """The program that SVM_QP_CHROMIUM names, or else `chromium` on PATH."""
    return shutil.which(os.environ.get("SVM_QP_CHROMIUM", "chromium"))


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if find_chromium() is None:
        sys.exit("This needs chromium on PATH, or its path in SVM_QP_CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        yield browser
        browser.close()


@contextmanager
def served(arguments="", before=""):
    """`serve(arguments)` in a process of its own. Gives the process and the address it printed."""
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"from svm_qp.interactive.server import serve\n{before}\n"
        f"serve({arguments}{', ' * bool(arguments)}open_browser=False)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, process.stderr.read()
            yield process, address[0]
        finally:
            process.send_signal(signal.SIGTERM)


class Driver:
    """One playground in a page. Each action returns once the page has drawn Python's answer."""

    def __init__(self, page):
        self.page, self.errors = page, []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def __getitem__(self, name):
        return self.page.locator(f".svm-playground #{name}")

    def open(self, address):
        self.page.goto(address)
        return self.settle()

    def settle(self):
        self.page.wait_for_selector(".svm-playground #app[aria-busy=false]")
        return self

    def click(self, name):
        self[name].click()
        self.settle()

    def choose(self, name, value):
        self[name].select_option(value)
        self.settle()

    def type(self, name, value):
        self[name].fill(str(value))
        self[name].press("Enter")
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def pixel(self, x, y):
        """Where a point of the plane is in the window."""
        box, (u, v) = self["plot"].bounding_box(), self.read(f"frame.toPixel({x}, {y})")
        return box["x"] + u, box["y"] + v

    def tap(self, x, y, **options):
        self.page.mouse.click(*self.pixel(x, y), **options)
        self.settle()

    def hover(self, x, y):
        self.page.mouse.move(*self.pixel(x, y))
        self["tip"].wait_for()

    def drag(self, start, end, steps=5):
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end), steps=steps)
        self.page.mouse.up()
        self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self[name].click()
        return started.value.path()

    def read(self, expression):
        return self.page.evaluate(f"{APP}.{expression}")

    @property
    def points(self):
        return self.read("store.state.points.map((p) => [p.x, p.y, p.sign])")

    @property
    def title(self):
        return self["notice-title"].inner_text()

    @property
    def facts(self):
        cells = self["facts"].locator("dt, dd").all_inner_texts()
        return dict(zip(cells[::2], cells[1::2], strict=True))
