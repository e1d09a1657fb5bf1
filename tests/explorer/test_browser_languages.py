"""Browser tests of search input and the detail panel, on a multilingual space."""

import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def open_key(open_view):
    return lambda key="dewiki:Berlin", **view: open_view(space="many", key=key, **{"n": 20} | view)


def submit_text(page, text, box="#search"):
    page.fill(box, text)
    page.keyboard.press("Enter")


def test_foreign_input_opens_in_its_language_and_names_the_step(page, open_key):
    open_key()
    for text, key, expected in [
        ("собаками", "ru:собаками", "lemma: ru:собака"),
        ("mangeaient", "fr:mangeaient", "lemma: fr:manger"),
        ("食べました", "ja:食べました", "lemma: ja:食べる"),
        ("Kühlschranktür", "de:Kühlschranktür", "compound: de:Kühlschrank + de:Tür"),
        ("das alte Haus", "de:das alte Haus", "phrase: de:das + de:alte + de:Haus"),
        ("de.wikipedia.org/wiki/Berlin", "dewiki:Berlin", "German article"),
    ]:
        submit_text(page, text)
        expect(page.locator("#entry code")).to_have_text(key)
        expect(page.locator("#entry")).to_contain_text(expected)


def test_suggestions_rank_the_most_probable_language_first(page, open_key):
    open_key()
    for text, rows in [
        ("Georgia", [r"^GeorgiaEnglish term.+\+3$", r"^Georgia \(country\)English article$"]),
        ("Москва", [r"^МоскваRussian term.+\+1$"]),
        ("猫", ["Chinese term$", "Chinese article$", "Japanese term$"]),
        ("water", ["^waterEnglish term", "^waterfall"]),
    ]:
        page.fill("#search", text)
        expect(page.locator("#search-options li")).to_have_text(list(map(re.compile, rows)))
    page.locator("#search-options").get_by_text("Afrikaans").click()
    expect(page.locator("#entry code")).to_have_text("af:water")
    page.locator("#entry").get_by_text("+1").click()
    page.locator("#entry").get_by_role("link", name="Dutch").click()
    expect(page.locator("#entry code")).to_have_text("nl:water")


def test_enter_does_not_depend_on_the_suggestions(page, open_key):
    open_key()
    page.route("**/api/search?*", lambda route: None)  # never responds
    submit_text(page, "Hund")
    expect(page.locator("#entry code")).to_have_text("de:Hund")
    submit_text(page, "dog", "#compare")
    page.get_by_text("A source joins them").click()
    expect(page.get_by_text("de:Hund –translation→ en:dog")).to_be_visible()
    expect(page.get_by_text("en:dog is from the graph")).to_be_visible()
    submit_text(page, "water", "#compare")
    expect(page.locator("#comparison")).to_contain_text("water (English term)")
    submit_text(page, "mangeaient", "#compare")
    expect(page.locator("#comparison")).to_contain_text("(French term)×Found by lemma: fr:manger")


def test_senses_have_glosses(page, open_key):
    open_key("en:Georgia")
    expect(page.locator("#senses a.name")).to_have_text(["Georgia", "Georgia (country)"])
    glosses = ["a state of the USA", "a <b>land</b> in the Caucasus"]
    expect(page.locator("#senses .gloss")).to_have_text(glosses)
    submit_text(page, "Haus")
    expect(page.locator("#senses a.name")).to_have_text(["house", "dynasty"])
    expect(page.locator("#senses .gloss")).to_have_text([re.compile("^near ")] * 2)
    submit_text(page, "house", "#compare")
    expect(page.locator("#comparison")).to_contain_text("Both can mean house")
    expect(page.locator("#senses")).not_to_contain_text(re.compile("talo|ราชวงศ์"))


@pytest.mark.parametrize("device", [{"locale": "fr-CA"}])
def test_translations_are_in_the_users_languages(page, open_key):
    open_key("de:Hund")
    languages = page.locator("#translations dt")
    expect(languages).to_have_text(["French", "English", "Spanish", "Chinese", "Russian"])
    expect(page.locator("#translations a.guess")).to_have_text(["chien", "perro"])
    expect(page.locator("#translations a:not(.guess)")).to_have_text(["dog"])
    expect(page.get_by_text("is a guess")).to_be_visible()
    for name in ("Chinese", "Russian"):
        page.get_by_label(f"Remove {name}").click()
    page.select_option("#add-language", "ja")
    page.reload()
    expect(languages).to_have_text(["French", "English", "Spanish", "Japanese"])
    for name in ("French", "English", "Spanish", "Japanese"):
        page.get_by_label(f"Remove {name}").click()
    expect(languages).to_have_count(0)


@pytest.mark.parametrize("device", [{"locale": "ja-JP"}])
def test_browser_language_decides_a_shared_spelling(page, open_key):
    open_key()
    page.fill("#search", "猫")
    expect(page.locator("#search-options bdi").first).to_have_attribute("lang", "ja")
    page.keyboard.press("Enter")
    expect(page.locator("#entry code")).to_have_text("ja:猫")


def test_retry_and_reload_restore_the_whole_view_after_an_outage(page, open_key):
    open_key()
    retry = page.get_by_role("button", name="Retry")
    for text, key, recover in [("Hund", "de:Hund", retry.click), ("Haus", "de:Haus", page.reload)]:
        page.route("**/api/*", lambda route: route.abort())
        submit_text(page, text)
        expect(page.locator("#entry")).to_contain_text("does not answer")
        page.unroute("**/api/*")
        recover()
        expect(page.locator("#entry code")).to_have_text(key)
        expect(page.locator(".point.pinned")).to_have_attribute("data-key", key)
        for section in ("#translations", "#neighbours"):
            expect(page.locator(f"{section} a").first).to_be_visible()
        expect(retry).to_be_hidden()


def test_pending_requests_show_loading_and_abort_on_navigation(page, server_url):
    pending, aborted = [], []
    page.route(
        re.compile("/api/(entry|map|similar|translate)"), lambda route: pending.append(route)
    )
    page.on("requestfailed", lambda request: "Haus" in request.url and aborted.append(request))
    page.goto(f"{server_url}?space=many&key=de:Haus&n=20")
    expect(page.locator("#entry")).to_have_text("HausLoading…")
    expect(page.locator("main [aria-busy=true]")).to_have_count(4)
    submit_text(page, "de:Hund")
    expect(page.locator("#entry")).to_have_text("HundLoading…")
    for _ in range(1000):
        if len(pending) == 8 and len(aborted) == 4:
            break
        page.wait_for_timeout(20)
    assert len(aborted) == 4
    for route in pending[4:]:
        route.continue_()
    # The first language shows while the others are still pending.
    expect(page.locator("#translations dd")).to_have_text([re.compile("^dog"), *"…" * 4])
    expect(page.locator("#legend a").first).to_be_visible()
    expect(page.locator("#neighbours a").first).to_be_visible()
    submit_text(page, "en:water")
    expect(page.locator("#entry")).to_have_text("waterLoading…")
    expect(page.locator("#details a")).to_have_count(0)
    expect(page.locator("#legend")).to_be_hidden()
    expect(page.locator("#map")).to_have_css("pointer-events", "none")


def test_languages_have_names_sizes_and_self_checks(page, open_key):
    open_key("de:Haus")
    options = page.locator("#lang option").all_text_contents()
    assert options[:4] == ["All languages", "English", "German", "Finnish"]
    assert "Khakas" in options and options[11:] == sorted(options[11:])
    expect(page.locator("#entry")).to_contain_text("German: fairly aligned")
    submit_text(page, "dewiki:Berlin")
    gloss = page.locator("#entry details.gloss")
    clamped_height = gloss.bounding_box()["height"]
    gloss.click()
    assert gloss.bounding_box()["height"] > 2 * clamped_height
    page.get_by_role("button", name="Languages", exact=True).click()
    verdicts = page.locator("#self-checks td:last-child")
    expect(verdicts.nth(0)).to_have_text("The reference language")
    expect(verdicts.nth(1).locator("small")).to_have_text(
        [
            "Words of de.bin: 40% first, 68% in ten",
            "Words of the trained text: 20% first, 68% in ten",
        ]
    )
    expect(verdicts.nth(1)).to_contain_text("Fairly aligned")
    expect(verdicts.nth(2)).to_contain_text("Unchecked")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#self-checks")).to_be_hidden()


def test_invalid_settings_fall_back_with_a_notice(page, open_view):
    open_view(space="gone<b>", key="de:Hund", lang="fi", kind="x", n=2000)
    expect(page.locator("#notice")).to_have_text(re.compile("“gone<b>”.*“fi”.*“x”.*“2000”"))
    expect(page).to_have_url(re.compile(r"\?space=large&key=de:Hund&n=1000$"))
    expect(page.locator(".point")).to_have_count(410)
    submit_text(page, "chien")
    expect(page.locator("#entry code")).to_have_text("fr:chien")
    expect(page.locator("#notice")).to_be_hidden()


def test_pasted_text_is_linked_and_escaped(page, open_key):
    open_key()
    page.get_by_role("button", name="Link a text").click()
    page.locator("#text").press_sequentially("a/b ")
    page.keyboard.insert_text("😀 <img src=x> das alte Georgien, das.")
    expect(page.locator("#links .note")).to_have_text("Read as German: 1 link")
    expected = "a/b 😀 <img src=x> das alte GeorgienGeorgia (country), das."
    expect(page.locator(".linked")).to_have_text(expected)
    page.locator(".mention").click()
    expect(page.locator("#entry code")).to_have_text("enwiki:Georgia (country)")
    expect(page.locator("#linker")).to_be_hidden()
