"""Browser tests of the explorer page, in Chromium."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect


def locate_marker(page, key):
    return page.locator(f'.point[data-key="{key}"] path')


def test_start_page_shows_an_example_with_300_points(page, open_view):
    open_view()
    expect(page.locator("h1")).to_have_text("dog")
    expect(page.locator("#example")).to_be_visible()
    expect(page.locator(".point")).to_have_count(300)
    expect(page.locator("#legend")).to_contain_text("German")
    page.fill("#search", "de.wikipedia.org/w/index.php?title=K%C3%B6ln&oldid=1")
    page.keyboard.press("Enter")
    expect(page.locator("#example")).to_be_hidden()
    link = page.get_by_role("link", name="Wikipedia")
    expect(link).to_have_attribute("href", "https://de.wikipedia.org/wiki/K%C3%B6ln")


def test_search_as_you_type_by_keyboard(page, open_view):
    open_view(space="small")
    for text, name in [("hun", "Hund"), ("соб", "собака"), ("ケル", "ケルン")]:
        page.locator("#map").focus()
        page.keyboard.type(f"/{text}")
        expect(page.locator("#search-options[aria-busy=false] li").first).to_contain_text(name)
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(name)
    page.go_back()
    expect(page.locator("h1")).to_have_text("собака")


def test_senses_translations_and_a_comparison(page, open_view, spaces):
    open_view(key="bank", n=20)
    expect(page.locator("#senses data")).to_have_text(["75%", "25%"])
    expect(page.locator("#translations")).to_contain_text("Geldhaus")
    page.fill("#compare", "chi")
    page.get_by_role("option", name="chien").click()
    cosine = spaces["large"].similarity("bank", "fr:chien")
    expect(page.locator("#comparison data")).to_have_text(f"{cosine:.2f}")
    expect(page.locator(".point.pinned")).to_have_count(2)


def test_filters_and_the_space_are_in_the_url(page, open_view):
    open_view(key="dog", n=20)
    page.select_option("#lang", "de")
    page.get_by_label("Entities").check()
    page.select_option("#space", "small")
    page.select_option("#lang", "de")
    for _ in ("chosen", "reloaded"):
        expect(page.locator("#neighbours a.name")).to_have_text([re.compile("Köln|Bonn")] * 2)
        expect(page.locator(".point")).to_have_count(3)
        expect(page.locator("#space")).to_have_value("small")
        page.reload()


def test_the_page_works_while_a_slow_projection_runs(page, open_view):
    open_view(key="dog", space="small")
    pca_transform = locate_marker(page, "dewiki:Bonn").get_attribute("transform")
    pending_routes = []
    page.route("**/api/map?*method=tsne*", lambda route: pending_routes.append(route))
    page.get_by_label("t-SNE").check()
    expect(page.locator("#status")).to_contain_text("t-SNE")
    page.fill("#search", "hun")
    expect(page.get_by_role("option", name="Hund")).to_be_visible()
    pending_routes[0].continue_()
    expect(page.locator("#map")).to_have_attribute("data-method", "tsne")
    expect(page.locator("#status")).to_be_empty()
    expect(locate_marker(page, "dewiki:Bonn")).not_to_have_attribute("transform", pca_transform)


def drag_map(page, pixels):
    page.mouse.move(800, 400)
    page.mouse.down()
    page.mouse.move(800 + pixels, 400, steps=3)
    page.mouse.up()


def test_drag_and_zoom_survive_a_reload(page, open_view):
    open_view(key="dog", space="small")
    before = locate_marker(page, "en:dog").bounding_box()
    drag_map(page, 60)
    expect(page).to_have_url(re.compile(r"#dx=0\.14\d*$"))
    page.reload()
    assert locate_marker(page, "en:dog").bounding_box()["x"] == pytest.approx(
        before["x"] + 60, abs=1
    )
    page.mouse.wheel(0, -200)
    expect(page).to_have_url(re.compile(r"zoom=1\.6"))
    page.locator("#map").press("0")
    expect(page).not_to_have_url(re.compile("zoom"))


def test_drag_rotates_a_3d_map(page, open_view):
    open_view(key="dog", space="small")
    with page.expect_response("**/api/map?*dimensions=3*"):
        page.get_by_label("3D").check()
    expect(locate_marker(page, "en:dog")).not_to_have_attribute(
        "transform", re.compile(r"scale\(7\)")
    )
    before = locate_marker(page, "en:dog").get_attribute("transform")
    drag_map(page, 120)
    expect(page).to_have_url(re.compile("dimensions=3#yaw="))
    expect(locate_marker(page, "en:dog")).not_to_have_attribute("transform", before)


def test_hover_and_click_on_a_point(page, open_view):
    open_view(key="dog", lang="ja")
    locate_marker(page, "ja:ケルン").hover()
    expect(page.locator("#tooltip")).to_contain_text("Japanese term")
    locate_marker(page, "ja:ケルン").click()
    expect(page.locator("h1")).to_have_text("ケルン")


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (360, 800), (740, 360)])
def test_labels_never_overlap_and_the_page_fits(page, open_view, width, height):
    page.set_viewport_size({"width": width, "height": height})
    open_view(key="de:Hund", space="many")
    assert page.locator("#map").bounding_box()["height"] >= 270
    is_labelled = page.locator(".label").evaluate_all(
        "all => all.map(label => label.getAttribute('display') === 'inline')"
    )
    assert all(is_labelled[:11])  # the key and its ten nearest, three of which coincide with it
    labels = page.locator('.label[display="inline"] text')
    boxes = labels.evaluate_all("all => all.map(label => label.getBoundingClientRect().toJSON())")
    assert len(boxes) >= 10
    for a, b in combinations(boxes, 2):
        overlap_x = min(a["right"], b["right"]) - max(a["left"], b["left"])
        overlap_y = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(overlap_x, overlap_y) <= 2  # a box includes the outline around the letters
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator(".toolbar").evaluate("bar => bar.scrollWidth == bar.clientWidth")


def test_misspelled_text_stays_in_its_box_with_suggestions(page, open_view):
    open_view(space="small")
    page.fill("#search", "собка")
    page.keyboard.press("Enter")
    expect(page.locator("#entry")).to_contain_text("no vector for")
    expect(page.locator("#search")).to_have_value("собка")
    expect(page.locator(".point")).to_have_count(0)
    page.locator("#entry").get_by_role("link", name="ru:собака").click()
    expect(page.locator("h1 [lang=ru]")).to_have_text("собака")
    expect(page.locator("#search")).to_have_value("")
    for dismiss in (page.get_by_label("Stop comparing"), page.locator("#neighbours a.name").first):
        page.fill("#compare", "de:Hudn")
        page.keyboard.press("Enter")
        expect(page.locator("#comparison")).to_contain_text("Did you mean de:Hund")
        expect(page.locator("#compare")).to_have_value("de:Hudn")
        dismiss.click()
        expect(page.locator("#comparison")).to_be_empty()
        expect(page.locator("#compare")).to_have_value("")


def test_markup_in_a_key_is_escaped(page, open_view, markup_key):
    open_view(key=markup_key, compare="dog", n=20)
    expect(page.locator("h1")).to_have_text(markup_key.removeprefix("en:"))
    expect(page.locator("#map")).to_contain_text("<script>")
    expect(page.locator("#comparison")).to_contain_text("<script>")
    page.fill("#search", "<scr")
    expect(page.locator("#search-options")).to_contain_text("<script>")
    assert page.evaluate("window.ran") is None
    expect(page.locator("body script, main img")).to_have_count(0)
