"""Browser tests of mouse, keyboard and touch input on a dense map."""

import math
import re
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
DOUBLE_TAP_PIXELS, DOUBLE_TAP_MS = 30, 450
GET_LABELLED_POINTS = """
() => [...document.querySelectorAll(".label[display=inline]")].map(({ dataset }) => {
    const box = document.querySelector(`.point[data-key="${dataset.key}"]`).getBoundingClientRect();
    return [dataset.key, box.x + box.width / 2, box.y + box.height / 2];
})"""
GET_KEYS_IN_VIEW = """() => {
    const { left, right, top, bottom } = document.querySelector("#map").getBoundingClientRect();
    const isInView = ({ x, y }) => x > left && x < right && y > top && y < bottom;
    const points = [...document.querySelectorAll(".point")];
    return points.filter(p => isInView(p.getBoundingClientRect())).map(p => p.dataset.key);
}"""
# Records the keys that the page would navigate to, and leaves the map unchanged.
INTERCEPT_NAVIGATION = """() => {
    window.opened = [];
    addEventListener("popstate", event => event.stopImmediatePropagation(), { capture: true });
    history.pushState = (state, title, to) => opened.push(new URLSearchParams(to).get("key"));
}"""


@pytest.fixture
def dense_map(page, open_view):
    open_view(space="many", key="de:Hund")
    expect(page.locator("main [aria-busy=true]")).to_have_count(0)


def wait_for_frame(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_every_labelled_point_opens_its_key(page, dense_map, device):
    page.evaluate(INTERCEPT_NAVIGATION)
    pinned, *points = page.evaluate(GET_LABELLED_POINTS)
    assert len(points) >= 20
    for (_, *previous), (_, x, y) in pairwise([pinned, *points]):
        if device is PHONE and math.dist(previous, (x, y)) < DOUBLE_TAP_PIXELS:
            page.wait_for_timeout(DOUBLE_TAP_MS)  # or the page ignores it as a second tap
        (page.touchscreen.tap if device is PHONE else page.mouse.click)(x, y)
    page.wait_for_timeout(50)
    assert page.evaluate("opened") == [key for key, *_ in points]


def test_every_label_is_reached_by_keyboard(page, dense_map):
    keys = [key for key, *_ in page.evaluate(GET_LABELLED_POINTS)]
    page.locator("#map").focus()
    page.evaluate("seen = []; addEventListener('focusin', e => seen.push(e.target.dataset.key))")
    for _ in keys:
        page.keyboard.press("Tab")
    assert page.evaluate("seen") == keys
    page.keyboard.press("Enter")
    expect(page.locator("#entry code")).to_have_text(keys[-1])
    expect(page.locator(".point.pinned")).to_have_attribute("data-key", keys[-1])
    page.keyboard.press("Escape")
    expect(page.locator("#reset")).to_be_focused()


@pytest.mark.parametrize("device", [PHONE], ids=["phone"])
def test_swipe_pans_the_map_or_scrolls_the_page(page, dense_map):
    session = page.context.new_cdp_session(page)

    def swipe(dx, dy):
        """Return the page's scroll offset and the pinned marker's transform after the swipe."""
        for step in range(9):
            points = [{"x": 120 + dx * step / 8, "y": 450 + dy * step / 8}]
            kind = "touchMove" if step else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        wait_for_frame(page)
        return page.evaluate("scrollY"), marker.get_attribute("transform")

    marker = page.locator(".point.pinned path")
    initial_transform = marker.get_attribute("transform")
    scroll_y, panned_transform = swipe(100, -10)
    assert scroll_y == 0 and panned_transform != initial_transform
    scroll_y, transform = swipe(10, -100)
    assert scroll_y > 0 and transform == panned_transform


def test_zoom_keeps_the_key_in_view_and_survives_a_setting_change(page, dense_map):
    marker = page.locator(".point.pinned path")
    before = marker.get_attribute("transform")
    for _ in range(3):
        page.get_by_label("Zoom in").click()
    wait_for_frame(page)
    assert marker.get_attribute("transform") == before
    page.get_by_label("Number of points").select_option("100")
    expect(page.locator(".point")).to_have_count(100)
    expect(marker).to_be_in_viewport()
    assert parse_qs(urlsplit(page.url).fragment) == {"zoom": ["2.744"]}
    page.locator("#neighbours a.name").first.click()
    expect(page).not_to_have_url(re.compile("zoom"))


def test_zoomed_link_shows_the_same_area_and_a_new_filter_has_points_in_view(page, dense_map):
    def get_keys_in_view():
        wait_for_frame(page)
        return set(page.evaluate(GET_KEYS_IN_VIEW))

    _, x, y = max(page.evaluate(GET_LABELLED_POINTS), key=lambda point: point[1])
    page.mouse.move(x, y)
    page.mouse.wheel(0, -1200)
    expect(page).to_have_url(re.compile("zoom"))
    zoomed_keys = get_keys_in_view()
    page.set_viewport_size({"width": 900, "height": 600})
    page.reload()
    expect(page.locator(".point")).to_have_count(300)
    assert 0 < len(zoomed_keys) < 100 and zoomed_keys <= get_keys_in_view()
    page.select_option("#lang", "ar")
    expect(page.locator(".point")).to_have_count(22)
    assert len(get_keys_in_view()) >= 10


def test_double_click_opens_one_key_and_ctrl_click_a_new_tab(page, dense_map):
    key, x, y = page.evaluate(GET_LABELLED_POINTS)[-1]
    page.mouse.move(x, y)
    with page.context.expect_page() as new_tab:
        page.keyboard.down("ControlOrMeta")
        page.mouse.click(x, y)
        page.keyboard.up("ControlOrMeta")
    expect(new_tab.value.locator("#entry code")).to_have_text(key)
    new_tab.value.close()
    expect(page.locator("#entry code")).to_have_text("de:Hund")
    page.evaluate(INTERCEPT_NAVIGATION)
    page.mouse.dblclick(x, y)
    page.locator("#neighbours a.name").first.dblclick()
    assert page.evaluate("opened.length") == 2


def test_focus_and_colours_survive_a_new_map(page, dense_map):
    entry = page.locator("#legend a[data-value=fi]")
    colour = entry.locator("i").evaluate("marker => getComputedStyle(marker).backgroundColor")
    fills = page.locator(".point path").evaluate_all(
        "all => all.map(p => getComputedStyle(p).fill)"
    )
    assert len(set(fills)) >= 10  # more languages than the legend lists
    entry.press("Enter")
    expect(page.locator("#legend a")).to_have_count(2)
    expect(entry).to_be_focused()
    expect(entry.locator("i")).to_have_css("background-color", colour)
    label = page.locator(".label[display=inline]").last
    key = label.get_attribute("data-key")
    label.focus()
    page.evaluate("document.querySelector('[value=tsne]').click()")  # leaves the focus where it is
    expect(page.locator("#map")).to_have_attribute("data-method", "tsne")
    expect(page.locator(f'.label[data-key="{key}"] text[lang=fi]')).to_be_visible()
    assert page.evaluate("document.activeElement.dataset.key") == key


def test_a_failed_projection_leaves_the_pca_and_can_be_retried(page, open_view):
    open_view(space="small", key="dog")
    failure = {"status": 503, "json": {"error": "the tsne process has ended"}}
    page.route("**/api/map?*method=tsne*", lambda route: route.fulfill(**failure), times=1)
    page.get_by_label("t-SNE").check()
    expect(page.locator("#status")).to_contain_text("Showing PCA: the tsne process has ended")
    expect(page.locator(".point")).to_have_count(20)
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#map")).to_have_attribute("data-method", "tsne")
    expect(page.locator("#status")).to_be_empty()


def test_a_new_projection_has_points_in_view_after_a_zoom_into_a_corner(page, open_view):
    open_view(space="small", key="dog")
    page.locator("#map").hover(position={"x": 5, "y": 5})
    page.mouse.wheel(0, -1200)
    expect(page).to_have_url(re.compile("zoom"))
    assert len(page.evaluate(GET_KEYS_IN_VIEW)) < 10
    with page.expect_response("**/api/map?*dimensions=3*"):
        page.get_by_label("3D").check()
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")
    assert len(page.evaluate(GET_KEYS_IN_VIEW)) >= 10
