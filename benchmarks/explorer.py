"""Times the explorer in Chromium, from choosing a key or a method until its map is drawn.

python -m benchmarks.explorer SPACE
"""

import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import Page, sync_playwright

import kgembed
from benchmarks.measure import KGEMBED, print_table
from kgembed.explorer.projections import METHODS

KEY_COUNT = 7
IS_MAP_DRAWN = """([key, method]) => document.querySelector("#map").dataset.method === method
    && document.querySelector(".point.pinned")?.dataset.key === key"""


def time_map(page: Page, key: str, method: str) -> float:
    start = time.perf_counter()
    page.evaluate(
        "async (view) => (await import('./view.js')).navigate(view)", {"key": key, "method": method}
    )
    page.wait_for_function(IS_MAP_DRAWN, arg=[key, method], timeout=120_000)
    return time.perf_counter() - start


def main(path: str) -> None:
    keys = kgembed.load(path).select(kind="term", top=1000)[0][-KEY_COUNT:]
    command = [KGEMBED, "explore", path, "--port=0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            url = server.stdout.readline().split()[2]
            start = time.perf_counter()
            page.goto(url)
            page.wait_for_selector(".point.pinned")
            page_load_seconds = time.perf_counter() - start
            times = {m: [time_map(page, key, m) for key in keys] for m in METHODS}
        finally:
            server.terminate()
    rows = [(m, first, statistics.median(rest)) for m, (first, *rest) in times.items()]
    header = ("Method", "First, s", "Then, median s")
    print_table("A map of 300 points", header, [("opening the page", page_load_seconds, ""), *rows])


if __name__ == "__main__":
    main(sys.argv[1])
