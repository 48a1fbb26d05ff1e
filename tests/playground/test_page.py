"""The page of `svm-qp playground`, end to end in Chromium."""

import os
import subprocess
import sys

import pytest
from playground.driving import Driver, served

pytest.importorskip("aiohttp")
LAPTOP = {"width": 1280, "height": 720}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def address(browser):
    with served() as (_, address):
        yield address


@pytest.fixture
def blank(browser):
    context = browser.new_context(viewport=LAPTOP, has_touch=True)
    play = Driver(context.new_page())
    yield play
    context.close()
    assert play.errors == []


@pytest.fixture
def play(blank, address):
    """The toy, whatever the last test left on the server."""
    blank.open(address).choose("source", "toy")
    return blank


def width(play):
    return float(play.facts["margin 2/‖w‖"])


def pixels(play, *at):
    """The colour of the canvas at a point of the plane."""
    x, y = play.read(f"frame.toPixel({at[0]}, {at[1]})")
    return play.read(f"pen.getImageData({x}, {y}, 1, 1).data.slice(0, 3).join()").split(",")


def test_add_drag_remove_and_undo(play):
    toy = play.points
    assert (play.facts["w"], play.facts["b"]) == ("(0, 2)", "−2")
    play.tap(2.5, 0.9)
    assert play.points[-1] == pytest.approx([2.5, 0.9, -1], abs=0.01)
    assert width(play) == pytest.approx(0.6, abs=0.01)
    play.drag((2.5, 0.9), (2.5, 1.3))
    assert width(play) == pytest.approx(0.2, abs=0.02)
    red, _, blue = map(int, pixels(play, 0.3, 1.2))
    assert blue > red  # the boundary has moved up past this spot

    play.tap(2.5, 1.3, button="right")
    assert play.points == toy
    play.click("undo")
    play.click("undo")  # the whole drag is one step
    assert width(play) == pytest.approx(0.6, abs=0.01)
    play.click("redo")
    moved = play.points
    play.page.reload()
    assert play.settle().points == moved


def test_touch(play):
    touch = play.page.context.new_cdp_session(play.page)
    play["add-1"].tap()
    play.page.touchscreen.tap(*play.pixel(2.5, 2.5))
    assert play.settle().points[-1] == pytest.approx([2.5, 2.5, 1], abs=0.01)
    assert "outside the margin" in play["tip"].inner_text()
    for kind, at in (("Start", 2.5), ("Move", 2.0), ("Move", 1.1), ("End", None)):
        fingers = [dict(zip("xy", play.pixel(2.5, at), strict=True))] if at else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    play.page.wait_for_selector("#facts dd:text-matches('^0\\\\.(59|6)')")
    play["remove"].tap()
    play.page.touchscreen.tap(*play.pixel(2.5, 1.1))
    assert width(play.settle()) == 1 and len(play.points) == 8


def test_the_keyboard_alone(play):
    play["source"].focus()
    play.press("Tab", "Tab", "Tab", "Tab", "ArrowRight")  # from Hard to Soft
    play.press("Tab", "ArrowRight")
    assert play.read("store.state.C") == 1.3 and "total slack Σξ" in play.facts
    play.press("Tab", "Tab", "ArrowDown", "ArrowDown")
    assert play.read("store.state.kernel") == "rbf"

    play["plot"].focus()
    play.press("n", "n", "Shift+ArrowUp", "f")
    x, y, sign = play.points[1]
    assert (x, sign) == (2, -1) and y > 1.6
    assert play["tip"].inner_text().startswith("Row 1: y = −1")
    play.press("Delete", "2", "ArrowLeft", "Enter")
    assert len(play.points) == 8 and play.points[-1][2] == 1
    play.press("Shift+Enter", "Control+z")
    assert len(play.points) == 7


def test_hovering_gives_the_kkt_case(play):
    play.choose("method", "dual")
    play.hover(3, 1.5)
    assert play["tip"].inner_text().splitlines()[2:] == [
        "α = 0.5, y·f(x) = 1",
        "on the margin",
        "KKT: α > 0 needs y·f(x) = 1, met",
    ]


def test_a_typed_value_is_checked(play):
    play.choose("source", "two_gaussians")
    play.type("C", "20")
    assert play.facts["support vectors"] == "25 of 400"
    play.type("C", "-1")
    assert play["C"].get_attribute("aria-invalid") == "true"
    assert play.read("store.state.C") == 20


def test_the_states_without_an_answer(play):
    play.click("clear")
    assert play.title == "No points yet"
    play.tap(2, 1)
    assert play.title == "Only one class"
    play.choose("source", "xor")
    play.choose("kernel", "linear")
    assert play.title == "No hard margin exists"
    assert pixels(play, 0, 0) == ["0", "122", "89"]  # the star on the shared point
    play.click("remedy")
    assert play.title == "Optimal"
    play.choose("source", "circles")
    play.choose("kernel", "sigmoid")
    assert play.title.startswith("Not convex")


def test_step_mode(play):
    play.choose("source", "iris")
    optimum = play.facts["dual"]
    play.click("steps")
    assert play.facts["dual"] == "0"
    play.click("forward")
    first = play.facts
    assert "K₁₁ + K₂₂ − 2K₁₂" in play["work"].inner_text()
    assert play["box"].locator(".move").count() == play["gap"].locator("path.gap").count() == 1
    play.click("forward")
    assert float(play.facts["dual"]) > float(first["dual"])
    play.click("back")
    assert play.facts == first

    total = play.read("scene.step.total")
    play["scrub"].fill(str(total - 3))
    play.settle().click("play")
    play["position"].get_by_text(f"{total} of {total}").wait_for()
    assert play.settle().facts["dual"] == optimum and play["play"].inner_text() == "Play"


def test_the_cross_check(play):
    play.click("cross-check")
    play["dialog"].wait_for()
    assert play["dialog-title"].inner_text() == "Cross-check: all 6 methods agree"
    assert play["dialog-body"].get_by_text("[0, 2]").count() == 6


def test_taking_it_away(play):
    from PIL import Image

    play.drag((1, 1.5), (1, 1.2))
    x, y, _ = play.points[0]
    assert play.download("csv").read_text("utf-8-sig").split()[1] == f"{float(x)},{y},1"
    with Image.open(play.download("picture")) as picture:
        assert picture.width == 2400
        assert (213, 94, 0) in {c for _, c in picture.convert("RGB").getcolors(10**6)}
    play.click("script")
    script = [sys.executable, play.download("save")]
    printed = subprocess.check_output(script, text=True, env=os.environ | {"MPLBACKEND": "Agg"})
    margin = next(line for line in printed.splitlines() if line.split()[:1] == ["margin"])
    assert float(margin.split()[1]) == pytest.approx(width(play), abs=1e-3)


def hold(play, kind):
    """Keep back the requests of one kind, until the test lets each go."""
    held = []
    play.page.route(
        "**/ask",
        lambda r: held.append(r) if r.request.post_data_json["kind"] == kind else r.continue_(),
    )
    return held


def next_held(play, held):
    while not held:
        play.page.evaluate("new Promise(requestAnimationFrame)")
    return held.pop(0)


def test_a_late_reply_never_overwrites_a_newer_one(play):
    held = hold(play, "scene")
    play["soft"].click()
    late = next_held(play, held)
    for C in ("0.5", "0.01", "0.1"):
        play["C"].fill(C)
        play["C"].press("Enter")
    play["waiting"].get_by_text("Solving").wait_for()
    assert not held  # nothing newer is under way, so nothing can be overtaken
    late.continue_()
    newest = next_held(play, held)
    assert newest.request.post_data_json["state"]["C"] == 0.1
    newest.continue_()
    assert play.settle().facts["w"] == "(0, 0.4)" and not held


def test_it_says_when_it_compiles_or_imports(blank, address):
    held, requested = hold(blank, "prepare"), []
    blank.page.on("request", lambda request: requested.append(request.url))
    blank.page.goto(address)
    blank["source"].select_option("toy")
    blank.page.wait_for_selector("#undo[aria-disabled=false]")
    blank["waiting"].get_by_text("Numba compiles").wait_for()
    next_held(blank, held).continue_()
    blank["method"].select_option("primal")
    blank["waiting"].get_by_text("Loading CVXPY").wait_for()
    next_held(blank, held).continue_()
    assert blank.settle().title == "Optimal" and blank["waiting"].is_hidden()
    assert all(url.startswith(address) for url in requested)


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_nothing_needs_scrolling(play, size):
    play.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    play.choose("source", "iris")
    play.choose("kernel", "polynomial")
    overflows = """(all) => all.filter(
        (e) => e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1
    ).length"""
    for button in ("solved", "steps", "forward"):
        play.click(button)
        assert play.page.locator("html, aside, main, .toolbar, .work").evaluate_all(overflows) == 0


def test_a_users_file_in_its_own_units_and_words(blank):
    X = "[[1e9 + 1, 2e-6], [1e9 + 3, 1e-6], [1e9 + 2, 5e-6], [1e9 + 4, 6e-6]]"
    labels = [MARKUP, MARKUP, "b", "b"]
    with served(f"{X}, {labels}, [{MARKUP!r}, 'dose']") as (process, address):
        play = blank.open(address)
        play.drag((1e9 + 1, 2e-6), (1e9 + 2, 3e-6))
        x, y, _ = play.points[0]
        assert (x - 1e9, y * 1e6) == pytest.approx((2, 3), abs=0.03)
        play.hover(1e9 + 3, 1e-6)
        assert play.title == "Optimal" and MARKUP in play["tip"].inner_text()
        play.click("script")
        assert MARKUP in play["dialog-body"].inner_text()
        assert play.page.locator("img").count() == 0
        play.press("Escape")

        process.terminate()
        process.wait()
        play.click("hard")
        assert "The server has stopped" in play["notice-text"].inner_text()
