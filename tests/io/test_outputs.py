import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed
from kgembed.core.errors import InputError
from kgembed.io.outputs import check_output, write_atomically
from kgembed.pipeline import stages

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and signals")

# Sends itself SIGTERM while the library writes vectors.
TERMINATED_SCRIPT = """
import contextlib, signal, sys
import kgembed
from kgembed.core import progress

def terminate_on_progress(description, total):
    if description in ("Writing vectors", "Exporting"):
        return contextlib.nullcontext(lambda amount: signal.raise_signal(signal.SIGTERM))
    return contextlib.nullcontext(lambda amount: None)

with progress.use_listener(terminate_on_progress):
    kgembed.load(sys.argv[1]).export(sys.argv[2])
"""


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_output_is_atomic(tmp_path):
    path = tmp_path / "out"
    with write_atomically(path) as partial:
        partial.write_text("first")
        assert not path.exists()
    with pytest.raises(InputError, match="--force"), write_atomically(path):
        pass
    with pytest.raises(KeyboardInterrupt), write_atomically(path, force=True) as partial:
        partial.write_text("broken")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["first"]
    with write_atomically(path, force=True) as partial:
        partial.write_text("second")
    assert path.read_text() == "second"


def test_concurrently_created_output_is_kept(tmp_path):
    path = tmp_path / "out"
    with pytest.raises(InputError, match="already exists"), write_atomically(path) as partial:
        partial.write_text("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs"


@pytest.mark.parametrize("create_link", [None, Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    ("command", "input_name"),
    [
        ("match s.h5 names.csv list.csv -o OUTPUT", "s.h5"),
        ("match s.h5 names.csv list.csv -o OUTPUT", "names.csv"),
        ("match s.h5 names.csv list.csv -o OUTPUT", "list.csv"),
        ("export s.h5 OUTPUT --format hdf5", "s.h5"),
        ("export s.h5 OUTPUT --format glove --keys names.csv", "names.csv"),
        ("expand --init s.h5 --lexicon en list.csv -o OUTPUT", "list.csv"),
        ("expand --init s.h5 --lexicon en list.csv --left-out OUTPUT", "s.h5"),
    ],
)
def test_no_command_replaces_its_input(
    expanded_space, toy_data, tmp_path, monkeypatch, command, input_name, create_link
):
    monkeypatch.chdir(tmp_path)
    expanded_space.stored.path.copy("s.h5")
    Path("names.csv").write_text(f"{toy_data.en[0]}\n")
    Path("list.csv").write_text(f"{toy_data.en[0]},{toy_data.en[1]}\n")
    expected = Path(input_name).read_bytes()
    if create_link:
        create_link(Path("link.csv"), input_name)
    arguments = command.replace("OUTPUT", "link.csv" if create_link else input_name).split()
    result = CliRunner().invoke(main, [*arguments, "--force"])
    assert result.exit_code == 1
    assert "is also an input" in result.output
    assert Path(input_name).read_bytes() == expected


def test_the_projector_metadata_replaces_no_key_file(expanded_space, toy_data, files):
    key_file = files.text("map.metadata.tsv", f"{toy_data.en[0]}\n")
    output = key_file.with_name("map.tsv")
    arguments = ["export", expanded_space.stored.path, output, "--keys", key_file, "--force"]
    assert "is also an input" in CliRunner().invoke(main, list(map(str, arguments))).output
    with key_file.open() as keys, pytest.raises(InputError, match="is also an input"):
        expanded_space.export(output, keys=keys, force=True)
    assert key_file.read_text() == f"{toy_data.en[0]}\n"


def test_an_input_in_the_work_directory_is_not_deleted(toy_data, files):
    files.output.with_name("space.h5.work").mkdir()
    files.text("space.h5.work/made-by-kgembed", "")
    lexicon = files.text("space.h5.work/words.txt", f"{toy_data.en[0]} new\n")
    with pytest.raises(InputError, match="which the build deletes"):
        kgembed.expand(toy_data.init, lexicons=[("en", lexicon)], output=files.output)
    assert lexicon.exists()


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="pipe or device"):
        check_output(tmp_path / "pipe", force=True)


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400])
def test_a_replaced_file_keeps_its_mode_and_is_private_until_then(files, mode):
    path = files.text("out", "old")
    path.chmod(mode)
    os.utime(path, (0, 0))
    with write_atomically(path, force=True) as partial:
        partial.write_text("new")
        assert get_mode(partial) == 0o600
    assert (get_mode(path), path.read_text()) == (mode, "new")
    assert path.stat().st_mtime > 0


@posix_only
def test_a_private_space_is_rebuilt_in_a_private_directory(toy_data, files, monkeypatch):
    modes, write_space = [], stages.write_space

    def record_mode(path, *arguments):
        modes.append(get_mode(path.parent.parent))
        write_space(path, *arguments)

    monkeypatch.setattr(stages, "write_space", record_mode)
    files.output.touch(0o600)
    lexicon = files.text("words.txt", f"{toy_data.en[0]} new\n")
    kgembed.expand(toy_data.init, lexicons=[("en", lexicon)], output=files.output, force=True)
    assert (modes, get_mode(files.output)) == ([0o700], 0o600)


@posix_only
@pytest.mark.parametrize("name", ["out.h5", "out.tsv"])
def test_sigterm_leaves_no_partial_file(expanded_space, tmp_path, name):
    command = [sys.executable, "-c", TERMINATED_SCRIPT, expanded_space.stored.path, name]
    assert subprocess.run(command, cwd=tmp_path, check=False).returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())
