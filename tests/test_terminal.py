"""Behaviour common to all commands: option parsing, input decoding and output escaping."""

import logging

import click
import pytest
from click.testing import CliRunner
from kgembed.cli.display import showing_progress
from kgembed.cli.main import COMMANDS, main

import kgembed
from kgembed.core import progress

ESCAPE_SEQUENCE = "\x1b]0;owned\x07"


def run_cli(*arguments, charset="utf-8", stdin=None):
    return CliRunner(charset).invoke(main, list(map(str, arguments)), input=stdin)


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    directory = tmp_path_factory.mktemp("terminal")
    (directory / "init.txt").write_text("owl 1 0 0\nelk 0 1 0\nowls 1 0 1\n")
    tables = [directory / f"table{index}.tsv" for index in range(9)]
    for table in tables:
        table.write_text("ru:сова\towl\n", "utf-8")
    kgembed.expand(directory / "init.txt", relations=tables, output=directory / "s.h5", threads=1)
    return directory / "s.h5"


@pytest.mark.parametrize("name", COMMANDS)
def test_repeated_option_is_rejected(name):
    for option in main.get_command(None, name).params:
        if isinstance(option, click.Option) and not option.multiple:
            values = [] if option.is_flag else ["1"] * option.nargs
            last_flag = (option.secondary_opts or option.opts)[-1]
            result = run_cli(name, option.opts[0], *values, last_flag, *values)
            assert result.exit_code == 2
            assert f"{last_flag} is given 2 times" in result.stderr


def test_values_and_repeatable_options_are_not_rejected_as_repeats(space):
    assert run_cli("translate", space, "--to", "ru", "--", "owl").exit_code == 0
    assert "given 2" not in run_cli("link", space, "--lang", "--lang", "x").stderr
    weights = ["train", "--relation-weight", "name=1", "--relation-weight"]
    assert "train needs text" in run_cli(*weights, "alias=2").stderr
    assert "given twice" in run_cli(*weights, "name=2").stderr


@pytest.mark.parametrize(
    "arguments",
    [["info", ESCAPE_SEQUENCE], ["info", "a", ESCAPE_SEQUENCE], ["evaluate", "a", ESCAPE_SEQUENCE]],
)
def test_errors_escape_control_characters(arguments):
    assert "\\x1b]0;owned\\x07" in run_cli(*arguments).stderr


def test_log_messages_escape_control_characters(capsys, monkeypatch):
    monkeypatch.setattr("kgembed.cli.display._LOG_INTERVAL_SECONDS", -1)
    with showing_progress(), progress.track_task(ESCAPE_SEQUENCE, 2) as advance:
        logging.getLogger("kgembed.any").warning("%s", ESCAPE_SEQUENCE)
        advance(1)
    assert capsys.readouterr().err.count("\\x1b]0;owned\\x07") == 2


def test_redirected_output_is_utf_8_whatever_the_code_page(space):
    result = run_cli("translate", space, "owl", "--to", "ru", charset="cp1252")
    assert result.stdout_bytes.decode().startswith("ru:сова\t")


def test_lines_of_stdin_may_end_in_cr(space):
    lines = run_cli("resolve", space, stdin=b"owl\relk\r\nowls\r").stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["owl", "elk", "owls"]


def test_info_aggregates_a_source_of_many_files(space):
    text = run_cli("info", space).stdout
    assert "init.txt" in text and "kind relations, files 9, bytes 144" in text
    assert "table8.tsv" not in text and "table8.tsv" in run_cli("info", space, "--all").stdout
