import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed
from kgembed.core.errors import InputError

RIVER, LOAN = "The bank of the river.", "A loan from the bank."


@pytest.fixture(scope="module")
def space():
    vectors = {
        "en:bank": [1, 1, 0, 0],
        "en:river": [0, 1, 1, 0],
        "en:loan": [1, 0, 0, 1],
        "de:Bank": [1, 0.5, 0, 0.3],
        "de:Ufer": [0.5, 1, 0.3, 0],
    }
    fillers = [f"en:{word}" for word in ("the", "of", "a", "from")]
    matrix = np.zeros((len(fillers) + len(vectors), 5))
    matrix[: len(fillers), 4], matrix[len(fillers) :, :4] = 1, list(vectors.values())
    return kgembed.Space.from_vectors([*fillers, *vectors], matrix)


def test_context_chooses_the_sense(space):
    assert space.translate("bank", "de", context=RIVER)[0][0] == "de:Ufer"
    assert space.translate("bank", "de", context=LOAN)[0][0] == "de:Bank"


@pytest.mark.parametrize("context", ["", " ?", "Bank", "qxzvw", float("nan")])
def test_context_without_other_known_words_changes_nothing(space, context):
    assert space.translate("bank", "de", context=context) == space.translate("bank", "de")


def test_batch_takes_one_context_or_one_per_key(space):
    river, loan = (space.translate("bank", "de", context=text) for text in (RIVER, LOAN))
    keys = ["bank", None, "bank"]
    assert space.translate(keys, "de", context=RIVER) == [river, [], river]
    assert space.translate(keys, "de", context=[RIVER, RIVER, LOAN]) == [river, [], loan]
    with pytest.raises(InputError, match="2 texts for 3 keys"):
        space.translate(keys, "de", context=[RIVER, LOAN])


def test_command_takes_a_context(space, tmp_path):
    space.export(path := tmp_path / "space.h5")
    arguments = ["translate", str(path), "bank", "--to", "de", "-n", "1", "--context", RIVER]
    assert "de:Ufer" in CliRunner().invoke(main, arguments).stdout
