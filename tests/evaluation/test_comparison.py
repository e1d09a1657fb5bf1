import json

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """Two spaces of 60 word pairs. In the second, two German words swap and one is replaced."""
    directory, random = tmp_path_factory.mktemp("diff"), np.random.default_rng(0)
    names = [
        first + second for first in ("lo", "mu", "ni", "ra", "se", "ti") for second in "bcdfghjklm"
    ]
    vectors = random.normal(size=(60, 40))
    german = vectors + 0.1 * random.normal(size=vectors.shape)
    keys = [f"en:{name}" for name in names] + [f"de:w{name[::-1]}ung" for name in names]
    kgembed.Space.from_vectors(keys, np.r_[vectors, german]).export(directory / "old.h5")
    german[[0, 1]], keys[-1] = german[[1, 0]], "de:neu"
    kgembed.Space.from_vectors(keys, np.r_[vectors, german]).export(directory / "new.h5")
    return directory / "old.h5", directory / "new.h5"


def test_a_space_does_not_differ_from_itself(paths):
    result = kgembed.diff(paths[0], kgembed.load(paths[0]))
    assert result.compared_count == 120
    assert result.added == result.removed == result.neighbours == result.translations == []


def test_planted_changes_are_listed_first(paths):
    result = kgembed.diff(*paths)
    assert (result.added, result.removed, result.compared_count) == (
        ["de:neu"],
        ["de:wmitung"],
        119,
    )
    assert {change.key for change in result.neighbours[:2]} == {"de:wbolung", "de:wcolung"}
    changes = {change.key: (change.old, change.new) for change in result.translations}
    assert changes.keys() == {"de:wbolung", "de:wcolung", "en:lob", "en:loc", "en:tim"}
    assert changes["de:wbolung"] == (["en:lob"], ["en:loc"])


def test_the_command_prints_text_or_json(paths):
    text = CliRunner().invoke(main, ["diff", *map(str, paths)]).stdout
    assert "Keys added: 1\n  de:neu\n" in text
    assert "  de:wbolung: en:lob -> en:loc\n" in text
    result = CliRunner().invoke(main, ["diff", *map(str, paths), "--json", "-n", "1"])
    printed = json.loads(result.stdout)
    assert (printed["translation_count"], len(printed["translations"])) == (5, 1)
