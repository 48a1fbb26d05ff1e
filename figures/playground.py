"""Retake playground.png, a screenshot of the real page:  python figures/playground.py"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "playground"))
from driving import Driver, chromium, served

with served("preset='moons'") as (_, address), chromium() as browser:
    page = browser.new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
    playground = Driver(page).open(address)
    # Hover over the free support vector that lies highest, where the tooltip hides least.
    rows = zip(playground.points, playground.read("scene.rows.role"), strict=True)
    x, y, _ = max((point for point, role in rows if role == "on the margin"), key=lambda p: p[1])
    playground.hover(x, y)
    page.screenshot(path=Path(__file__).with_suffix(".png"))
