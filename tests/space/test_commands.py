import json

import pytest
from click.testing import CliRunner
from kgembed.cli.main import main


@pytest.fixture
def run_command(space_path):
    def invoke(command, *arguments, stdin=None):
        return CliRunner().invoke(main, [command, str(space_path), *arguments], input=stdin)

    return invoke


@pytest.mark.parametrize(
    ("arguments", "first_line"),
    [
        (["similarity", "wd:Q365", "dewiki:Köln"], "1.000"),
        (["similar", "de:Hund", "--lang", "en", "--kind", "term", "-n", "1"], "en:dog\t0."),
        (["similar", "de:Hund", "--exhaustive"], "en:dog\t0."),
        (["translate", "de:Schule", "--to", "fr"], "fr:école\t0."),
        (["senses", "Georgia"], "enwiki:Georgia (U.S. state)\t0.600"),
        (["resolve", "de:Häusern"], "lemma\tde:Haus\t"),
        (["search", "kölne"], "dewiki:Kölner Dom"),
        (["identify", "Häusern"], "de:Häusern\t1.000\tlemma"),
        (["analogy", "man", "king", "woman"], "en:queen\t"),
        (["link", "--lang", "de", "In Köln."], "3\t7\tKöln\tdewiki:Köln\t0."),
    ],
)
def test_each_command_in_text_and_json(run_command, arguments, first_line):
    text, as_json = run_command(*arguments), run_command(*arguments, "--json")
    assert (text.exit_code, text.stderr) == (0, "") and text.stdout.startswith(first_line)
    assert len(json.loads(as_json.stdout)["results"]) == len(text.stdout.splitlines())
    assert f"kgembed {arguments[0]} space.h5" in run_command(arguments[0], "--help").stdout


def test_the_lookup_step_is_shown(run_command):
    assert (
        run_command("similar", "de:Haustür").stderr
        == "de:Haustür: using de:Haus + de:Tür (compound)\n"
    )
    assert (
        json.loads(run_command("similar", "de:hund", "--json").stdout)["resolved"][0]["step"]
        == "form"
    )
    assert run_command("similar", "de:hund", "--exact").exit_code == 1


def test_unknown_key_is_a_one_line_error(run_command):
    result = run_command("translate", "de:Hudn", "--to", "en")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "Error: no vector for 'de:Hudn'; did you mean de:Hund?\n"


def test_stdin_batch_continues_after_an_unknown_key(run_command):
    lines = "\ufeffde:Hund\r\n\r\nde:xqzzvk\r\nde:Haus".encode()
    text = run_command("translate", "--to", "en", "-n", "1", stdin=lines)
    assert [line.split("\t")[:2] for line in text.stdout.splitlines()] == [
        ["de:Hund", "en:dog"],
        ["de:Haus", "en:house"],
    ]
    assert text.exit_code == 1 and "xqzzvk" in text.stderr
    as_json = run_command("translate", "-", "--to", "en", "--json", stdin=lines)
    errors = ["error" in json.loads(line) for line in as_json.stdout.splitlines()]
    assert errors == [False, True, False]


def test_pairs_on_stdin(run_command):
    assert (
        run_command("similarity", stdin="New York\tNew_York\ndog dog\n").stdout.count("\t1.000\n")
        == 2
    )
    assert "line 2: 3 field(s)" in run_command("similarity", stdin="dog dog\nNew York dog\n").stderr
    assert "line 1: not UTF-8" in run_command("similarity", stdin="Tür Tür".encode("cp1252")).stderr
    assert run_command("similarity", "dog").exit_code == 2


def test_control_characters_are_escaped(run_command):
    assert run_command("link", stdin="\x1b[2J\tCologne").stdout.startswith(
        "\\x1b[2J\\tCologne\t5\t12\t"
    )


def test_info_prints_counts_and_verifies(run_command, space):
    lines = [line.split() for line in run_command("info", "--verify").stdout.splitlines()]
    assert ["fr", "3", "0", "1"] in lines and ["de:", "precision", "0.5"] in lines
    assert lines[-1][0] == "Verified:"
    assert json.loads(run_command("info", "--json").stdout)["counts"]["rows"] == len(space)


def test_the_shell_completes_keys(space_path):
    line = f"kgembed similar '{space_path}' dewiki:Köln"
    environment = {"_KGEMBED_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": "3"}
    result = CliRunner().invoke(main, prog_name="kgembed", env=environment)
    assert result.stdout.split() == ["plain,dewiki:Köln", "plain,dewiki:Kölner_Dom"]
