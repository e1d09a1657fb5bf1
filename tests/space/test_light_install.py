"""The README's light install, simulated by a process that cannot import any other package."""

import bz2
import json
import re
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from click.testing import CliRunner
from kgembed.cli.main import COMMANDS, main
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
INSTALL_COMMAND = re.search(
    r"pip install --no-deps --no-compile \. (.*)", (ROOT / "README.md").read_text("utf-8")
)
SCRIPT = """
import json, sys
from importlib.machinery import PathFinder

absent, commands = json.load(sys.stdin)

class LightFinder(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        return None if name in absent else super().find_spec(name, *rest)

sys.meta_path[sys.meta_path.index(PathFinder)] = LightFinder

from click.testing import CliRunner
from kgembed.cli.main import main
import kgembed

results = [CliRunner().invoke(main, command, catch_exceptions=False) for command in commands]
space, errors = kgembed.load(sys.argv[1]), []
key = "zh:电脑,游戏"
for call in (
    lambda: kgembed.expand, lambda: space[key], lambda: space.vectors([key], missing="zero")
):
    try:
        call()
    except kgembed.MissingLibraryError as error:
        errors.append(str(error))
outputs = [[result.exit_code, result.output] for result in results]
print(json.dumps([outputs, space.embed(sys.argv[2:]).tolist(), errors]))
"""
TEXTS = ["The king's puppies love New York", "dog™ → house ❤️ 👩🏽‍💻 5 µg, £3 ✓"]
QUERIES = [
    "info SPACE",
    "similarity SPACE de:Hund dog",
    "similar SPACE de:Hund -n 70",
    "translate SPACE de:Schule --to fra",
    "translate SPACE zh:電腦 --to en",
    "match SPACE names.txt names.txt",
    "identify SPACE Hunde",
    "explain SPACE de:Hund dog",
    "diff SPACE SPACE --top 20",
    "senses SPACE Georgia",
    "describe SPACE dewiki:Köln",
    *(f"resolve SPACE {key}" for key in ("de:HUND", "de:Häusern", "de:Haustür", "mountians")),
    *(f"resolve SPACE {key}" for key in ("de:Baku", "1984", "'lift drag ratio'")),
    "search SPACE kölne",
    "analogy SPACE man king woman",
    "link SPACE 'Barack Obama left Tbilisi 👋'",
    "export SPACE out.txt.gz --format word2vec --force",
]
UNAVAILABLE_COMMANDS = {
    "expand --init a.bin --dump b.xml": "pip install kgembed",
    "expand --help": "pip install kgembed",
    "train --dump b.xml": "pip install kgembed",
    "fetch wordnet -o data": "pip install kgembed",
    "explore SPACE": "pip install 'kgembed[explore]'",
    "resolve SPACE zh:电脑,游戏": "pip install jieba icu4py",
    "link SPACE --lang ja 手紙を書く": "pip install icu4py",
    "match SPACE names.bz2 names.txt": "pip install indexed_bzip2",
}


def parse_package_names(requirements):
    return {canonicalize_name(Requirement(requirement).name) for requirement in requirements}


def get_modules(packages):
    return {
        module
        for module, distributions in packages_distributions().items()
        if parse_package_names(distributions) & packages
        and module.isidentifier()
        and module != "__pycache__"
    }


def split_command(command, space_path):
    return [str(space_path) if word == "SPACE" else word for word in shlex.split(command)]


LIGHT_PACKAGES = parse_package_names(shlex.split(INSTALL_COMMAND[1]))


@pytest.fixture(scope="module")
def light_results(space_path, tmp_path_factory):
    directory, commands = (
        tmp_path_factory.mktemp("light"),
        ["--help", *QUERIES, *UNAVAILABLE_COMMANDS],
    )
    (directory / "names.txt").write_text("puppy house\nqueen\n")
    (directory / "names.bz2").write_bytes(bz2.compress(b"queen\n"))
    absent = sorted(packages_distributions().keys() - get_modules(LIGHT_PACKAGES) - {"kgembed"})
    stdout = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, space_path, *TEXTS],
        input=json.dumps(
            [absent, [split_command(command, space_path) for command in commands]]
        ).encode(),
        cwd=directory,
    )
    outputs, vectors, errors = json.loads(stdout)
    return directory, dict(zip(commands, outputs, strict=True)), vectors, errors


@pytest.mark.parametrize("command", QUERIES)
def test_query_output_matches_the_full_install(light_results, space_path, monkeypatch, command):
    directory, outputs, _, _ = light_results
    monkeypatch.chdir(directory)
    full_result = CliRunner().invoke(main, split_command(command, space_path))
    timing = re.compile(r".*: [\d.]+ s\n")
    assert outputs[command][0] == 0, outputs[command][1]
    assert timing.sub("", outputs[command][1]) == timing.sub("", full_result.output)


def test_texts_have_the_same_vectors(light_results, space):
    assert light_results[2] == space.embed(TEXTS).tolist()


@pytest.mark.parametrize("command", UNAVAILABLE_COMMANDS)
def test_a_missing_dependency_is_reported_in_one_line(light_results, command):
    exit_code, output = light_results[1][command]
    assert exit_code == 1
    assert output.count("\n") == 1 and output.endswith(UNAVAILABLE_COMMANDS[command] + "\n")


def test_a_missing_library_is_not_reported_as_an_unknown_key(light_results):
    build_error, *lookup_errors = light_results[3]
    assert build_error.endswith("run: pip install kgembed")
    assert ["needs jieba" in error for error in lookup_errors] == [True, True]


def test_every_command_is_listed_and_tested(light_results):
    assert all(f"\n  {name} " in light_results[1]["--help"][1] for name in COMMANDS)
    assert {command.split()[0] for command in (*QUERIES, *UNAVAILABLE_COMMANDS)} == {*COMMANDS} - {
        "evaluate"
    }


def test_the_import_contract_forbids_every_other_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    contracts = project["tool"]["importlinter"]["contracts"]
    (forbidden,) = (
        contract["forbidden_modules"] for contract in contracts if "light" in contract["name"]
    )
    others = parse_package_names(project["project"]["dependencies"]) - LIGHT_PACKAGES
    assert {name for name in others if not get_modules({name}) & set(forbidden)} == set()


def test_the_manual_gives_the_same_command():
    assert INSTALL_COMMAND[0] in (ROOT / "docs/install.md").read_text("utf-8")
