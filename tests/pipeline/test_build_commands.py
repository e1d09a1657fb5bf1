import re
import subprocess
import sys
from dataclasses import fields
from importlib.resources import files as resources
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.building import expand, train
from kgembed.cli.main import main

import kgembed
from kgembed.corpus.reading import ReadSettings
from kgembed.pipeline.settings import ROLES, ExpandOptions, Settings, TrainOptions

SAMPLE = resources("kgembed.resources") / "sample"
INIT, DUMP = SAMPLE / "english-sample.bin", SAMPLE / "dewiki-sample.xml"
KEYWORDS = {field.name for cls in (ReadSettings, Settings) for field in fields(cls)}
KEYWORDS |= {keyword for keyword, _ in ROLES.values()}


def run_cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The directory of `make demo`, and the report of its build."""
    directory = tmp_path_factory.mktemp("demo")
    result = run_cli(
        "expand", "--init", INIT, "--dump", DUMP, "--threads", 1, "-o", directory / "demo.h5"
    )
    return directory, result.stdout


def test_the_demo_sample_translates(demo):
    directory, report = demo
    assert "154 of 154 entities" in report
    translations = run_cli("translate", directory / "demo.h5", "de:Hund", "--to", "en").stdout
    assert translations.split()[0] == "en:dog"
    similarity = kgembed.load(directory / "demo.h5").similarity
    assert similarity("fr:Aix-la-Chapelle", "city") > similarity("fr:Aix-la-Chapelle", "dog")


def test_the_readmes_python_runs_on_the_demo(demo, monkeypatch):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    lines, names = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1].splitlines(), {}
    monkeypatch.chdir(demo[0])
    exec("\n".join(lines[:3]), names)
    assert all(np.size(eval(line, names)) for line in lines[3:])


def test_every_setting_has_an_option():
    options = {option.name for command in (expand, train) for option in command.params}
    assert options == KEYWORDS | {
        "output",
        "force",
        "left_out",
        "recipe",
        "threads",
        "scheduler",
    }


def test_the_help_shows_the_librarys_defaults(monkeypatch):
    monkeypatch.setattr(Settings, "window", 17)
    text = " ".join(run_cli("train", "--help").stdout.split())
    assert "on each side. [default: 17]" in text
    assert "link graph. [default: on]" in text


def test_command_summaries_are_not_truncated():
    assert "..." not in run_cli("--help").stdout.partition("Commands:")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["expand", "--init", "absent.bin", "--dump", DUMP], "absent.bin: no such file"),
        (["expand", "--init", INIT, "--dump", "absent.xml"], "absent.xml: no such file"),
        (["expand", "--init", "truncated.bin", "--dump", DUMP], "truncated.bin"),
        (["expand", "--init", INIT, "--dump", "truncated.xml"], "truncated.xml"),
        (["expand", "--init", DUMP, "--dump", DUMP], "dewiki-sample.xml"),
        (["expand", "--init", INIT, "--dump", INIT], "english-sample.bin"),
        (["expand", "--init", INIT], "give a source"),
        (["expand", "--init", INIT, "--dump", DUMP, "-o", "truncated.bin"], "--force"),
        (
            ["expand", "--init", "truncated.bin", "--dump", DUMP, "-o", "truncated.bin", "--force"],
            "also an input",
        ),
        (["train", "--rdf", "truncated.xml"], "train needs text"),
        (["train", "--dump", DUMP, "--window", 0], "window is 0"),
        (["train", "--text", "klingon!", "truncated.xml"], "klingon!"),
    ],
)
def test_invalid_input_gives_one_error_line_and_no_output(
    tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truncated.bin").write_bytes(INIT.read_bytes()[:50_000])
    (tmp_path / "truncated.xml").write_bytes(DUMP.read_bytes()[:20_000])
    result = run_cli(*arguments)
    errors = result.stderr[result.stderr.index("Error: ") :].splitlines()
    assert result.exit_code == 1
    assert len(errors) == 1
    assert message in errors[0]
    assert {path.name for path in tmp_path.iterdir() if path.is_file()} == {
        "truncated.bin",
        "truncated.xml",
    }


def test_unknown_option_suggests_closest_match():
    with pytest.raises(TypeError, match="'dump'; did you mean 'dumps'"):
        kgembed.train(dump=[DUMP])


@pytest.mark.parametrize("setting", [{"epochs": 2.5}, {"dim": "100"}, {"rate": float("nan")}])
def test_setting_of_wrong_type_is_rejected_before_reading(setting):
    with pytest.raises(kgembed.InputError, match=f"{min(setting)} is .*number from"):
        kgembed.train(dumps=["absent.xml"], **setting)


def test_the_list_of_commands_loads_no_heavy_library(tmp_path):
    code = (
        "import sys; from kgembed.cli.main import main; "
        "main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).split()
    assert "kgembed.cli.building" in loaded
    assert not {"nltk", "rdflib", "jieba", "mwparserfromhell", "scipy"} & set(loaded)


def test_typed_dicts_declare_every_option():
    typed = ExpandOptions.__annotations__ | TrainOptions.__annotations__
    assert {"init", *typed} == KEYWORDS | {"force", "left_out", "recipe", "threads", "scheduler"}
