import errno
import hashlib
import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from filelock import FileLock
from kgembed.cli.main import main

import kgembed
from kgembed.core.errors import BuildError, InputError
from kgembed.graph import pretrained
from kgembed.parallel.threads import submit_background, use_threads
from kgembed.pipeline import capacity, graph_reading, stages, text_training
from kgembed.pipeline.provenance import Fingerprints, record_warnings
from kgembed.pipeline.workspace import Workspace
from kgembed.training.text_model import TextModel

RDFS_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"

# Exits without clean-up at the Nth start or update of the given progress task.
KILLED_BUILD_SCRIPT = """
import contextlib, os, sys
import kgembed
from kgembed.core import progress
from kgembed.pipeline import text_training

text_training.CHECKPOINT_SECONDS = 0
init, dump, output, task, steps = sys.argv[1:]
remaining = [int(steps)]

def advance(amount):
    remaining[0] -= 1
    if remaining[0] <= 0:
        os._exit(9)

def listener(description, total):
    if description.startswith(task):
        advance(0)
        return contextlib.nullcontext(advance)
    return contextlib.nullcontext(lambda amount: None)

with progress.use_listener(listener):
    kgembed.expand(init, dumps=[dump], output=output, epochs=4, sample=0, threads=1)
"""


@pytest.fixture
def build(toy_data, files):
    def build_space(**options):
        defaults = {"init": toy_data.init, "dumps": [toy_data.dewiki], "output": files.output}
        return kgembed.expand(**defaults | toy_data.options | options)

    return build_space


def patch_to_raise(monkeypatch, target, name, error):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(target, name, fail)


@pytest.mark.parametrize(
    ("task", "steps"), [("Reading dewiki", 2), ("Training on", 80), ("Writing keys", 2)]
)
def test_killed_build_resumes_to_identical_bytes(
    build, toy_data, files, expanded_space, task, steps
):
    arguments = [toy_data.init, toy_data.dewiki, files.output, task, str(steps)]
    command = [sys.executable, "-c", KILLED_BUILD_SCRIPT, *arguments]
    environment = os.environ | {"PYTHONHASHSEED": str(steps)}
    directory = files.output.parent
    assert subprocess.run(command, env=environment, cwd=directory, check=False).returncode == 9
    assert not files.output.exists()
    for leftover in directory.rglob("*.partial"):
        with pytest.raises(InputError):
            kgembed.load(leftover)
    build()
    assert files.output.read_bytes() == expanded_space.stored.path.read_bytes()
    assert list(directory.iterdir()) == [files.output]


def test_finished_epochs_are_not_repeated(build, monkeypatch):
    monkeypatch.setattr(text_training, "CHECKPOINT_SECONDS", 0)
    epochs, train_epoch = [], TextModel.train_epoch

    def interrupt_once(model, epoch, *rest):
        epochs.append(epoch)
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        train_epoch(model, epoch, *rest)

    monkeypatch.setattr(TextModel, "train_epoch", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        build()
    patch_to_raise(monkeypatch, stages, "read_corpus", AssertionError("read again"))
    build()
    assert epochs == [0, 1, 2, 2, 3]


def test_full_disk_preserves_output_and_changed_input_is_reread(build, files, monkeypatch):
    table = files.text("table.tsv", "it:uno\tfr:Le 1\n")
    status = table.stat()
    files.output.write_text("earlier")
    with monkeypatch.context() as patch:
        patch_to_raise(
            patch, stages, "write_space", OSError(errno.ENOSPC, "No space left on device")
        )
        with pytest.raises(OSError, match="No space"):
            build(relations=[table], force=True)
    assert files.output.read_text() == "earlier"
    table.write_text("it:due\tfr:Le 2\n")
    os.utime(table, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert {"it:uno", "it:due"} & set(build(relations=[table], force=True)) == {"it:due"}


def test_new_source_invalidates_training_only_if_it_relates_text_rows(
    build, toy_data, files, monkeypatch
):
    translations = files.text("de-en.tsv", f"{toy_data.de[-1]}\t{toy_data.en[-1]}\n")
    synonyms = files.text("de.txt", f"{toy_data.de[0]} {toy_data.de[1]}\n")
    with monkeypatch.context() as patch:
        patch_to_raise(patch, stages, "write_space", KeyboardInterrupt())
        with pytest.raises(KeyboardInterrupt):
            build()
        patch_to_raise(patch, TextModel, "train_epoch", AssertionError("trained again"))
        with pytest.raises(KeyboardInterrupt):
            build(dictionaries=[("de", "en", translations)])
        with pytest.raises(AssertionError, match="trained again"):
            build(lexicons=[("de", synonyms)])


@pytest.mark.parametrize("threads", [1, 3])
def test_fingerprints_are_the_files_sha256(files, threads):
    paths = [files.text(f"{number}.txt", str(number) * 700_000) for number in range(8, 12)]
    with closing(Fingerprints(paths, threads)) as fingerprints:
        digests = fingerprints.get_digests(paths[::-1])
    assert digests[::-1] == [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]


def test_foreign_or_locked_work_directory_is_rejected(build, files):
    directory = files.output.with_name("space.h5.work")
    directory.mkdir()
    (directory / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        build()
    (directory / "made-by-kgembed").touch()
    with FileLock(directory / "running.lock"), pytest.raises(BuildError, match="another run"):
        build()
    assert (directory / "notes.txt").exists()


def test_oversized_build_is_rejected_before_reading_text(build, monkeypatch):
    monkeypatch.setattr(capacity, "_get_memory_limit", lambda: 1000)
    patch_to_raise(monkeypatch, stages, "read_corpus", AssertionError("read"))
    with pytest.raises(BuildError, match=r"GB of memory.*--languages.*--min-count.*--init-rows\)$"):
        build()


def test_the_advice_on_memory_names_only_options_that_apply(
    toy_data, expanded_space, files, monkeypatch
):
    monkeypatch.setattr(capacity, "_get_memory_limit", lambda: -1)
    with pytest.raises(BuildError, match=r"--min-count\) or dimensions \(--dim\)$"):
        kgembed.train(dumps=[toy_data.enwiki], output=files.output)
    table = files.text("table.tsv", "de:Hund\tdog\n")
    with pytest.raises(BuildError, match=r"--languages\) or rows of the init \(kgembed export"):
        kgembed.expand(expanded_space.info()["path"], relations=[table], output=files.output)


def test_a_cluster_that_loses_a_worker_builds_the_same_vectors(toy_data, tmp_path):
    from distributed import Client, LocalCluster

    marker_path = str(tmp_path / "died")

    def patch_to_exit_once():
        import os

        from kgembed.pipeline import text_training
        from kgembed.training.text_model import TextModel

        train_epoch, text_training.CHECKPOINT_SECONDS = TextModel.train_epoch, 0

        def train_or_exit(model, epoch, *rest):
            if epoch == 1:
                try:
                    os.close(os.open(marker_path, os.O_CREAT | os.O_EXCL))
                    os._exit(9)
                except FileExistsError:
                    pass
            return train_epoch(model, epoch, *rest)

        TextModel.train_epoch = train_or_exit

    options = {
        "dumps": [toy_data.enwiki, toy_data.dewiki],
        "dim": 16,
        **toy_data.options,
        "epochs": 3,
    }
    local = kgembed.train(output=tmp_path / "local.h5", **options)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run(patch_to_exit_once)
        remote = kgembed.train(
            output=tmp_path / "remote.h5", scheduler=cluster.scheduler_address, **options
        )
    assert (tmp_path / "died").exists()
    assert remote.matrix == pytest.approx(local.matrix, abs=1e-3)


@pytest.fixture
def interrupt(monkeypatch):
    """Runs a build until it writes the space, so that all of its stages stay cached."""

    def run_until_write(build, **options):
        with monkeypatch.context() as patch:
            patch_to_raise(patch, stages, "write_space", KeyboardInterrupt())
            with pytest.raises(KeyboardInterrupt):
                build(**options)

    return run_until_write


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: bytes(len(data))],
    ids=["truncated", "zeroed"],
)
def test_damaged_stages_are_redone(build, interrupt, files, expanded_space, damage):
    interrupt(build)
    for stage in filter(Path.is_dir, files.output.with_name("space.h5.work").iterdir()):
        largest = max(filter(Path.is_file, stage.rglob("*")), key=lambda path: path.stat().st_size)
        largest.write_bytes(damage(largest.read_bytes()))
    build()
    assert files.output.read_bytes() == expanded_space.stored.path.read_bytes()


def test_warnings_are_repeated_on_resume_and_stored(build, interrupt, toy_data, files, caplog):
    label = f'<http://example.org/a> <{RDFS_LABEL}> "{toy_data.en[0]}"@en .\n'
    init = files.text(
        "init.txt", "".join(f"{word} {n} 1 2\n" for n, word in enumerate(toy_data.en * 2))
    )
    options = {"dumps": [], "rdf": [files.text("things.nt", f"{label}broken\n{label}")]}
    interrupt(build, init=init, **options)
    expected = [message.replace("init.txt", "moved.txt") for message in caplog.messages]
    caplog.clear()
    space = build(init=init.rename(init.with_name("moved.txt")), **options)
    assert caplog.messages == expected
    repeats, skipped = (report["message"] for report in space.info()["reports"])
    assert repeats.startswith("moved.txt: 240 rows repeat a key")
    assert skipped.startswith("things.nt: ") and "1 unusable line (line 2" in skipped
    assert f"Warning: {skipped}" in CliRunner().invoke(main, ["info", str(files.output)]).output


def test_recorded_warnings_reach_stderr_without_any_handler(monkeypatch, capsys):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.getLogger("kgembed"), "handlers", [])
    with record_warnings():
        logging.getLogger("kgembed.sources").warning("skipped a line")
    assert capsys.readouterr().err == "skipped a line\n"


def test_warnings_of_background_calls_are_recorded_but_not_those_of_other_threads():
    warn = logging.getLogger("kgembed.corpus").warning
    with use_threads(2), record_warnings() as notices, ThreadPoolExecutor(1) as other_build:
        submit_background(lambda: warn("holds no language links"))()
        other_build.submit(warn, "of another build").result()
    assert notices == [(logging.WARNING, "holds no language links")]


def test_a_renamed_source_resumes_as_a_fresh_build(build, interrupt, toy_data, files):
    turtle = f'@prefix e: <http://example.org/> .\n<#a> <{RDFS_LABEL}> "{toy_data.en[0]}"@en .\n'
    source = files.text("old.ttl", turtle)
    interrupt(build, dumps=[], rdf=[source])
    options = {"dumps": [], "rdf": [source.rename(source.with_name("new.ttl"))]}
    build(**options)
    fresh = build(output=files.output.with_name("fresh.h5"), **options)
    assert files.output.read_bytes() == fresh.stored.path.read_bytes()


@pytest.mark.parametrize("restores_mtime", [False, True])
def test_input_modified_between_hashing_and_reading_is_rejected(
    build, toy_data, files, monkeypatch, restores_mtime
):
    lexicon, read_graph = (
        files.text("words.txt", f"{toy_data.en[0]} old\n"),
        graph_reading.read_graph,
    )
    status = lexicon.stat()

    def save_and_read(*arguments):
        lexicon.write_text(f"{toy_data.en[0]} new\n")
        if restores_mtime:
            os.utime(lexicon, ns=(status.st_atime_ns, status.st_mtime_ns))
        return read_graph(*arguments)

    options = {"dumps": [], "lexicons": [("en", lexicon)]}
    with monkeypatch.context() as patch:
        patch.setattr(graph_reading, "read_graph", save_and_read)
        with pytest.raises(InputError, match=r"words\.txt: changed during the build"):
            build(**options)
    lexicon.write_text(f"{toy_data.en[0]} old\n")
    assert {"en:old", "en:new"} & set(build(**options)) == {"en:old"}


def test_input_modified_after_reading_is_reported(build, toy_data, files, monkeypatch, caplog):
    lexicon, write_space = files.text("words.txt", f"{toy_data.en[0]} old\n"), stages.write_space

    def save_and_write(*arguments):
        lexicon.write_text("other words\n")
        write_space(*arguments)

    monkeypatch.setattr(stages, "write_space", save_and_write)
    build(dumps=[], lexicons=[("en", lexicon)])
    assert "words.txt: changed after it was read" in caplog.text


def test_init_read_in_place_gives_the_same_vectors_and_must_not_change(
    build, toy_data, files, monkeypatch
):
    words = [*toy_data.en[:50], toy_data.en[0], "a_long_last_word"]  # one repeats
    rows = np.random.default_rng(0).normal(size=(len(words), 16)).astype("<f4")
    lines = (b"%b %b\n" % (w.encode(), row.tobytes()) for w, row in zip(words, rows, strict=True))
    init = files.output.with_name("init.bin")
    init.write_bytes(content := b"%d 16\n" % len(words) + b"".join(lines))
    lexicon = files.text("words.txt", f"{toy_data.en[0]} new\n")
    options = {"init": init, "dumps": [], "lexicons": [("en", lexicon)], "force": True}
    build(**options)
    expected, retrofit_vectors = files.output.read_bytes(), stages.retrofit_vectors
    monkeypatch.setattr(pretrained, "MIN_IN_PLACE_BYTES", 0)
    build(**options)
    assert files.output.read_bytes() == expected

    def truncate_and_retrofit(*arguments):
        init.write_bytes(content[:100])
        return retrofit_vectors(*arguments)

    monkeypatch.setattr(stages, "retrofit_vectors", truncate_and_retrofit)
    with pytest.raises(InputError, match=r"init\.bin: changed during the build"):
        build(**options)


def test_a_new_hard_link_is_no_change(files):
    path = files.text("words.txt", "dog hound\n")
    with closing(Fingerprints([path], 1)) as fingerprints:
        fingerprints.get_digests([path])
        path.with_name("backup.txt").hardlink_to(path)
        assert not fingerprints.has_changed(path)


def test_only_a_resumed_stage_waits_for_digests_first(tmp_path):
    calls, workspace = [], Workspace(tmp_path)
    arguments = "stage", (), lambda _: calls.append("fill"), lambda: calls.append("digests")
    assert workspace.run_stage(*arguments) == workspace.run_stage(*arguments)
    assert calls == ["fill", "digests", "digests"]
