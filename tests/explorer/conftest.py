import os
import shutil
import threading
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from kgembed.core.definitions import Definitions
from kgembed.core.strings import StringTable
from kgembed.explorer.server import Explorer, load_spaces
from kgembed.store import write_space
from kgembed.store.contents import TRANSLATIONS, Contents, Origin, Pairs, Senses

DIMENSIONS = 24
MARKUP = "en:<script>window.ran=1</script><img src=x onerror=window.ran=1>"
# The rows of one topic form a cluster. Each row lists its keys, the primary key first.
TOPICS = [
    [["dewiki:Köln", "enwiki:Cologne", "wd:Q365", "de:Köln", "ja:ケルン"], ["dewiki:Bonn"]],
    [["en:dog"], ["de:Hund"], ["fr:chien"], ["ru:собака"], [MARKUP]],
    [["en:bank"], ["wn:08420278-n", "de:Geldhaus"], ["enwiki:Bank (geography)"]],
]
# The headless shell has no browser UI to start for each page, so it is much faster.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

# As in real spaces, the words of very small languages have estimated frequencies far too high.
LANGUAGE_SIZES = {"en": 200, "de": 120, "fi": 100, "th": 90, "ja": 60, "zh": 50, "fr": 40, "ru": 30}
LANGUAGE_SIZES |= {"es": 25, "ar": 20}
# A row's keys, and its frequency.
WORDS = {
    **{f"{code}:Georgia": 1e-3 for code in ("nd", "sn", "ee", "se", "kl")},
    "af:water|li:water|nds:water": 1e-3,
    "en:water": 2e-4,
    "nl:water": 2e-4,
    "en:waterfall": 1e-5,
    "fro:maison|frm:maison": 2e-4,
    "fr:maison": 1e-4,
    "en:maison": 1e-6,
    "sd:ماء": 2e-4,
    "ar:ماء": 1e-4,
    "ruwiki:Книга|cjs:книга|kjh:книга|uk:книга|ru:книга": 1e-4,
    "dewiki:Moskau|ab:Москва|av:Москва|ky:Москва|ru:Москва": 1e-4,
    "zhwiki:猫|zh:猫|ja:猫": 1e-4,
    "dewiki:Berlin": 1e-4,
    "en:Georgia": 1e-4,
    "en:new york": 1e-8,
    "nl:new york": 1e-4,
    **dict.fromkeys(("en:new", "en:york"), 1e-4),
    "en:perro": 5e-5,
    "en:chien": 1e-8,
    "enwiki:Georgia (country)|wn:2-n|de:Georgien|fr:Géorgie": 1e-5,
    "wn:1-n|en:Peach State": 1e-6,
    "en:Sakartvelo": 1e-6,
    "wn:3-n|en:house|fi:talo": 1e-6,
    "wn:4-n|en:dynasty|th:ราชวงศ์": 1e-6,
    **dict.fromkeys(("en:hund", "en:das", "en:alte", "en:haus"), 1e-7),
    **dict.fromkeys(("de:das", "de:alte", "de:Haus", "de:Kühlschrank", "de:Tür"), 1e-4),
    **dict.fromkeys(("de:Hund", "en:dog", "es:perro", "fr:chien", "ru:собака"), 1e-4),
    **dict.fromkeys(("fr:manger", "ja:食べる"), 1e-4),
}
CORPUS_ONLY_TERMS = ("en:perro", "en:chien")  # no graph source has these
SIMILAR_KEYS = [
    ("de:Hund", "en:dog", "es:perro", "fr:chien"),
]
SENSES = {
    "en:Georgia": {"wn:1-n": 0.6, "enwiki:Georgia (country)": 0.4},
    "de:Haus": {"wn:3-n": 0.9, "wn:4-n": 0.1},
    "de:Georgien": {"enwiki:Georgia (country)": 1},
    "fr:Géorgie": {"enwiki:Georgia (country)": 1},
    "en:house": {"wn:3-n": 1},
    "fi:talo": {"wn:3-n": 1},
    "en:dynasty": {"wn:4-n": 1},
    "th:ราชวงศ์": {"wn:4-n": 1},
}
DEFINITIONS = {"wn:1-n": "en:a state of the USA", "wn:2-n": "en:a <b>land</b> in the Caucasus"}
DEFINITIONS["dewiki:Berlin"] = "de:" + "eine Stadt an der Spree, " * 10

expect.set_options(timeout=30_000)


def write_multilingual_space(path):
    """Write a space whose filler words form tight clusters around `de:Hund`, for a dense map."""
    rng = np.random.default_rng(0)
    fillers = {
        f"{code}:{code}{i}": 1e-6 for code, size in LANGUAGE_SIZES.items() for i in range(size)
    }
    planted = {tuple(row.split("|")): frequency for row, frequency in (WORDS | fillers).items()}
    vectors = {row[0]: rng.normal(size=4 * DIMENSIONS) for row in planted}
    for first, *others in SIMILAR_KEYS:
        vectors |= {other: vectors[first] + 0.1 * vectors[other] for other in others}
    clusters = vectors["de:Hund"] + rng.normal(0, 0.8, (60, 4 * DIMENSIONS))
    vectors |= {key: clusters[rng.integers(60)] + 0.1 * vectors[key] for key in fillers}
    rows = {row[0]: index for index, row in enumerate(planted)}
    rows |= {key: index for index, row in enumerate(planted) for key in row[1:]}
    keys = StringTable(rows)
    terms = sorted(SENSES, key=keys.find)
    sense_entries = [pair for term in terms for pair in SENSES[term].items()]

    def get_rows(selected_keys):
        return np.array([rows[key] for key in selected_keys], np.int32)

    check = {"language": "de", "held_out": 500, "precision_at_1": 0.4, "precision_at_10": 0.68}
    checks = {"de (de.bin)": check, "de": check | {"precision_at_1": 0.2}}
    contents = Contents(
        keys=keys,
        rows=get_rows(rows),
        origins=np.array(
            [Origin.TEXT if row[0] in CORPUS_ONLY_TERMS else Origin.GRAPH for row in planted],
            np.uint8,
        ),
        frequencies=np.array(list(planted.values()), np.float32),
        senses=Senses(
            terms=keys.find_all(terms),
            link_probabilities=np.full(len(terms), 0.5, np.float32),
            offsets=np.cumsum([0, *(len(SENSES[term]) for term in terms)]),
            rows=get_rows(key for key, _ in sense_entries),
            priors=np.array([prior for _, prior in sense_entries], np.float32),
            name_types=np.full(len(sense_entries), 2, np.uint8),
        ),
        attributes={"default_language": "en", "self_check": {"alignment": checks}},
        relations={TRANSLATIONS: Pairs.from_arrays(get_rows(["de:Hund"]), get_rows(["en:dog"]))},
        definitions=Definitions(
            get_rows(DEFINITIONS),
            np.arange(len(DEFINITIONS), dtype=np.int32),
            StringTable(DEFINITIONS.values()),
        ),
    )
    write_space(path, contents, 4 * DIMENSIONS, [np.array(list(vectors.values()), np.float32)])
    return path


def write_planted_space(path, filler_count):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(len(TOPICS), DIMENSIONS))
    planted = [(row, topic, 0.1) for topic, rows in enumerate(TOPICS) for row in rows]
    planted += [([f"{('en', 'de')[i % 2]}:word {i}"], i % 3, 1) for i in range(filler_count)]
    vectors = [centres[topic] + rng.normal(0, spread, DIMENSIONS) for _, topic, spread in planted]
    names = {key: index for index, (row, _, _) in enumerate(planted) for key in row[1:]}
    rows = {row[0]: index for index, (row, _, _) in enumerate(planted)} | names
    keys = StringTable(rows)
    sense_keys = ["wn:08420278-n", "enwiki:Bank (geography)", "dewiki:Köln", "wn:08420278-n"]
    senses = Senses(
        terms=keys.find_all(["en:bank", "de:Köln", "de:Geldhaus"]),
        link_probabilities=np.zeros(3, np.float32),
        offsets=np.array([0, 2, 3, 4]),
        rows=np.array([rows[key] for key in sense_keys], np.int32),
        priors=np.array([0.75, 0.25, 1, 1], np.float32),
        name_types=np.array([1, 2, 2, 2], np.uint8),
    )
    contents = Contents(
        keys=keys,
        rows=np.array(list(rows.values()), np.int32),
        origins=np.full(len(planted), Origin.TEXT, np.uint8),
        frequencies=(0.01 / np.arange(1, len(planted) + 1)).astype(np.float32),
        senses=senses,
        attributes={"default_language": "en"},
    )
    write_space(path, contents, DIMENSIONS, [np.array(vectors, np.float32)])
    return path


@pytest.fixture(scope="session")
def markup_key():
    return MARKUP


@pytest.fixture(scope="session")
def spaces(tmp_path_factory):
    directory = tmp_path_factory.mktemp("explorer")
    sizes = {"large": 400, "small": 10}
    paths = [write_planted_space(directory / f"{name}.h5", n) for name, n in sizes.items()]
    return load_spaces([*paths, write_multilingual_space(directory / "many.h5")])


@pytest.fixture(scope="session")
def server_url(spaces):
    """A real server on a free port."""
    explorer = Explorer(spaces, "127.0.0.1", 0, ["vectors.example"])
    thread = threading.Thread(target=explorer.run)
    thread.start()
    yield explorer.url
    explorer.stop()
    thread.join()


@pytest.fixture(autouse=True)
def interpreted_umap(monkeypatch):
    """Disable numba's JIT, also in workers: on the small space, compiling is the slower part."""
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not executable:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on the PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=executable, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def device():
    """Playwright's page options. Tests override them by parametrizing `device`."""
    return {"viewport": {"width": 1280, "height": 800}}


@pytest.fixture
def page(browser, server_url, device):
    """A page that fails the test on script errors, CSP violations and requests to other hosts."""
    page = browser.new_page(reduced_motion="reduce", **device)
    errors = []
    page.on("pageerror", errors.append)
    page.on("console", lambda message: "Policy" in message.text and errors.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(server_url) or errors.append(request.url)
    )
    yield page
    page.close()
    assert not errors


@pytest.fixture
def open_view(page, server_url):
    def open_view(**view):
        page.goto(f"{server_url}?{urlencode(view)}")
        expect(page.locator(".point.pinned").first).to_be_visible()

    return open_view
