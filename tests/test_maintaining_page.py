"""Runs the shell commands of docs/maintaining.md. A comment is part of the preceding output."""

import re
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner
from kgembed.cli.main import main

ROOT = Path(__file__).parents[1]
DEMO = """kgembed expand --init resources/sample/english-sample.bin --init
    de=resources/sample/german-sample.bin --dump resources/sample/dewiki-sample.xml -o demo.h5"""


def run_line(line):
    command, *arguments = shlex.split(line)
    if arguments[-2:-1] == [">"]:
        Path(arguments[-1]).write_text(run_line(line.rpartition(">")[0]), "utf-8")
        return ""
    if command == "printf":
        return arguments[0].replace("\\n", "\n")
    if command == "cmp":
        assert Path(arguments[0]).read_bytes() == Path(arguments[1]).read_bytes()
        return ""
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_page_runs(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "resources" / "sample", tmp_path / "resources" / "sample")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "maintaining.md").read_text("utf-8")
    output = run_line(DEMO)
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        if line.startswith("# "):
            assert line.removeprefix("# ") in output
        else:
            output = run_line(line)
    assert (tmp_path / "next.h5").exists()
