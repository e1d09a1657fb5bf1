import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

from kgembed.core.arrays import normalise_rows
from kgembed.explorer.projections import project_vectors
from kgembed.explorer.server import load_spaces


@pytest.fixture(scope="module")
def client(server_url):
    with httpx.Client(base_url=server_url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def get_json(client):
    return lambda path, **query: client.get(f"api/{path}", params=query).raise_for_status().json()


def get_keys(items):
    return [item["key"] for item in items]


def test_spaces_lists_names_and_sizes(get_json):
    large, small, _ = get_json("spaces")["spaces"]
    assert [(space["name"], space["rows"]) for space in (large, small)] == [
        ("large", 410),
        ("small", 20),
    ]
    assert large["example"] == "en:dog"


def test_duplicate_file_stems_get_a_suffix(spaces):
    assert list(load_spaces([spaces["small"].stored.path] * 2)) == ["small", "small-2"]


def test_an_entry_shows_the_step_and_the_senses(get_json):
    entry = get_json("entry", key="BANK")
    assert (entry["key"], entry["step"]) == ("en:bank", "form")
    senses = [(sense["name"], sense["score"], sense["url"]) for sense in entry["senses"]]
    assert senses == [
        ("bank", 0.75, None),
        ("Bank (geography)", 0.25, "https://en.wikipedia.org/wiki/Bank_(geography)"),
    ]
    assert "ja:ケルン" in get_keys(get_json("entry", key="wd:Q365")["names"])


def test_responses_equal_the_space_methods(get_json, spaces):
    space = spaces["large"]

    def get_ranking(response):
        return [(item["key"], item["score"]) for item in response["results"]]

    assert get_ranking(get_json("similar", key="dog", lang="de", n=4)) == space.most_similar(
        "dog", 4, "de"
    )
    assert get_ranking(get_json("translate", key="de:Hund", to="fr")) == space.translate(
        "de:Hund", "fr"
    )
    assert get_keys(get_json("search", q="ケ")["results"]) == ["ja:ケルン"]
    cosine = get_json("similarity", a="dog", b="de:Hund")["similarity"]
    assert cosine == space.similarity("dog", "de:Hund")
    assert get_json("vectors", key=["dog", "xqzzvk"])["vectors"] == [space["dog"].tolist(), None]


def test_search_deduplicates_names_of_one_row(get_json):
    assert get_keys(get_json("search", q="köl")["results"]) == ["dewiki:Köln"]
    assert get_keys(get_json("search", q="de:köl")["results"]) == ["de:Köln"]


def test_translate_defaults_to_the_other_languages(get_json):
    results = get_json("translate", key="de:Hund", n=1)["results"]
    assert sorted(item["language"] for item in results) == ["en", "fr", "ru"]  # no word in ja


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(
    ("method", "space"), [("pca", "large"), ("tsne", "large"), ("umap", "small")]
)
def test_a_map_keeps_planted_neighbours_together(get_json, method, space, dimensions):
    query = {"key": "dog", "compare": "dewiki:Köln", "method": method, "dimensions": dimensions}
    response = get_json("map", space=space, **query)
    positions = {point["key"]: np.array(point["position"]) for point in response["points"]}
    assert (len(positions), response["pinned"]) == ({"large": 300, "small": 20}[space], 2)
    assert list(positions)[:2] == ["en:dog", "dewiki:Köln"]
    assert all(
        len(position) == dimensions and max(abs(position)) <= 1 for position in positions.values()
    )
    near, far = (
        np.linalg.norm(positions["en:dog"] - positions[key]) for key in ("de:Hund", "dewiki:Köln")
    )
    assert near < far


@pytest.mark.parametrize("count", [1, 2, 3, 12])
@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_few_or_equal_points_get_finite_positions(method, count):
    positions = project_vectors(normalise_rows(np.ones((count, 2))), method, 3)
    assert positions.shape == (count, 3)
    assert np.isfinite(positions).all()


def test_unknown_key_returns_suggestions(client):
    response = client.get("api/entry", params={"key": "de:Hudn"})
    assert response.status_code == 404
    assert "de:Hund" in get_keys(response.json()["suggestions"])


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("similar", "key is missing"),
        ("similar?key=dog&n=1001", "from 1 to 1,000"),
        ("similar?key=dog&n=-1", "from 1 to 1,000"),
        ("similar?key=dog&n=²", "from 1 to 1,000"),
        ("similar?key=dog&kind=verb", "invalid kind 'verb'"),
        ("similar?key=dog&lang=xx", "lacks the language"),
        ("similar?key=dog&space=other", "choose one of large, small"),
        ("map?key=dog&method=mds", "pca, tsne, umap"),
        ("map?key=dog&dimensions=4", "2, 3"),
        pytest.param("search?q=" + "a" * 1001, "shorten it", id="long text"),
        pytest.param("vectors?" + "key=dog&" * 201, "at most 200", id="many keys"),
        pytest.param("translate?key=dog" + "&to=de" * 21, "at most 20", id="many languages"),
    ],
)
def test_invalid_parameters_return_400_with_a_message(client, url, message):
    response = client.get(f"api/{url}")
    assert response.status_code == 400
    assert message in response.json()["error"]


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("vectors.example", 200), ("other.example", 400)]
)
def test_the_host_header_is_checked(client, host, status):
    for path in ("", "api/spaces"):
        assert client.get(path, headers={"Host": host}).status_code == status


def test_only_static_files_and_get_requests_are_served(client):
    assert "default-src 'self'" in client.get("").headers["Content-Security-Policy"]
    assert client.get("%2e%2e/sample/README.md").status_code == 404
    assert client.post("api/spaces").status_code == 405


def test_documented_requests_succeed(client):
    page = (Path(__file__).parents[2] / "docs" / "explorer.md").read_text("utf-8")
    urls = re.findall(r"localhost:8300/(api/[^']+)", page)
    assert urls
    assert {client.get(url).status_code for url in urls} == {200}


def test_port_in_use_is_a_one_line_error(spaces):
    with socket.create_server(("127.0.0.1", 0)) as occupied:
        arguments = [str(spaces["small"].stored.path), "--port", str(occupied.getsockname()[1])]
        result = CliRunner().invoke(main, ["explore", *arguments])
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "--port" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT to a process")
def test_server_survives_a_killed_worker_and_exits_cleanly(spaces):
    kgembed = Path(sys.executable).with_name("kgembed")
    command = [kgembed, "explore", spaces["small"].stored.path, "--port=0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            server_url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]

            def get_tsne_status():
                url = f"{server_url}api/map?key=dog&method=tsne"
                return httpx.get(url, trust_env=False, timeout=60).status_code

            assert get_tsne_status() == 200
            max(server.children(), key=lambda child: child.memory_info().rss).kill()
            assert [get_tsne_status(), get_tsne_status()] == [503, 200]
        finally:
            server.send_signal(signal.SIGINT)
        # The pipes close only after the workers have exited too.
        assert server.communicate(timeout=30) == ("", "")
        assert server.returncode == 0
