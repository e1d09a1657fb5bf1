import dataclasses
import errno
import io
import re
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from kgembed.core.errors import BuildError, InputError
from kgembed.store import is_space, open_space, verify_space, write_space, writer


def test_contents_round_trip(path, contents, vectors):
    stored = open_space(path)
    restored = stored.read_contents()
    assert stored.vectors.tobytes() == vectors.tobytes()
    assert list(restored.keys) == list(contents.keys)
    for name in ("rows", "origins", "frequencies"):
        assert np.array_equal(getattr(restored, name), getattr(contents, name))
    assert all(
        map(
            np.array_equal,
            dataclasses.astuple(restored.senses),
            dataclasses.astuple(contents.senses),
        )
    )
    assert restored.attributes.items() >= contents.attributes.items()
    verify_space(path)


def test_counts_by_language(path):
    counts = open_space(path).attributes["counts"]
    assert counts["languages"]["en"] == {"terms": 7, "multi_word_terms": 2, "titles": 0}
    assert counts["languages"]["de"] == {"terms": 2, "multi_word_terms": 0, "titles": 1}
    assert (counts["term_rows"], counts["entity_rows"], counts["keys"]) == (6, 1, 14)


def test_documented_h5py_example_reads_vectors(path, vectors, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "file-format.md").read_text("utf-8")
    code, names = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {}
    monkeypatch.chdir(path.parent)
    exec(code, names)
    assert len(list(filter(None, code.splitlines()))) == 5 and "kgembed" not in code
    assert np.array_equal(names["hund"], vectors[1]) and np.array_equal(names["aachen"], vectors[6])


def test_writing_is_deterministic(path, tmp_path):
    write_space(
        tmp_path / "again.h5",
        open_space(path).read_contents(),
        5,
        np.split(open_space(path).vectors, [2]),
    )
    assert (tmp_path / "again.h5").read_bytes() == path.read_bytes()
    with h5py.File(path) as file:
        names = ["/"]
        file.visit(names.append)
        assert not any(h5py.h5g.get_objinfo(file[name].id).mtime for name in names)


def test_float16(tmp_path, contents, vectors):
    write_space(tmp_path / "half.h5", contents, 5, [vectors], "float16")
    assert np.array_equal(open_space(tmp_path / "half.h5").vectors, vectors.astype(np.float16))
    with pytest.raises(InputError, match="float32"):
        write_space(tmp_path / "half2.h5", contents, 5, [vectors * 1e6], "float16")


def test_a_key_with_a_nul_is_still_found(tmp_path, make_contents, vectors):
    write_space(tmp_path / "s.h5", make_contents(["en:a\0b", "en:a"]), 5, [vectors[:2]])
    assert open_space(tmp_path / "s.h5").keys.find("en:a\0b") == 0
    verify_space(tmp_path / "s.h5")


def test_invalid_vectors_leave_no_valid_space(tmp_path, contents, vectors):
    with pytest.raises(ValueError, match="6 vectors for the 7 rows"):
        write_space(tmp_path / "s.h5", contents, 5, [vectors[:6]])
    vectors[3, 1] = np.nan
    with pytest.raises(BuildError, match="row 3"):
        write_space(tmp_path / "s.h5", contents, 5, [vectors])
    with pytest.raises(InputError, match="not a finished"):
        open_space(tmp_path / "s.h5")


def test_partial_write_is_never_a_valid_space(tmp_path, contents, vectors, monkeypatch):
    snapshots, write = [], writer._OutputFile.write

    def record_write(output, data):
        snapshots.append(Path(output.name).read_bytes())
        return write(output, data)

    monkeypatch.setattr(writer._OutputFile, "write", record_write)
    write_space(tmp_path / "s.h5", contents, 5, [vectors])
    rejected_count = 0
    for index, data in enumerate(snapshots):
        (snapshot_path := tmp_path / f"{index}.h5").write_bytes(data)
        try:
            open_space(snapshot_path)
        except InputError:
            rejected_count += 1
        else:
            verify_space(snapshot_path)
    assert rejected_count >= len(snapshots) - 3 > 10


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_an_oserror(path, tmp_path):
    script = """if True:
        import resource, sys
        from pathlib import Path
        from kgembed.store import open_space, write_space
        stored = open_space(sys.argv[1])
        for limit in range(0, stored.path.stat().st_size, 997):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
            try:
                write_space(sys.argv[2], stored.read_contents(), 5, [stored.vectors])
                print("written")
            except OSError as error:
                print(error.errno)
    """
    run = subprocess.run(
        [sys.executable, "-c", script, path, tmp_path / "s.h5"], capture_output=True, text=True
    )
    assert (run.returncode, run.stderr, set(run.stdout.split())) == (0, "", {str(errno.EFBIG)})


def test_other_file_types_are_identified(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "vectors.txt").write_text("dog 1 2 3\n")
    with h5py.File(tmp_path / "weights.h5", "w") as file:
        file["vectors"] = np.zeros(3)
    for name, message in [
        ("empty", "not a kgembed space"),
        ("vectors.txt", "not a kgembed space"),
        ("weights.h5", "not a finished kgembed space"),
        ("absent.h5", "no such file"),
    ]:
        assert is_space(tmp_path / name) == (name == "weights.h5")
        with pytest.raises(InputError, match=message):
            open_space(tmp_path / name)


def test_newer_format_version_is_rejected(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match=r"version 99.*upgrade"):
        open_space(path)


def test_foreign_attributes_are_preserved(path):
    with h5py.File(path, "r+") as file:
        file.attrs.update(owner="us", raw=np.bytes_("not JSON"), sizes=[1, 2])
    attributes = open_space(path).attributes
    assert [attributes[name] for name in ("owner", "raw", "sizes")] == ["us", "not JSON", [1, 2]]


@pytest.mark.parametrize("fraction", [0.001, 0.3, 0.9999])
def test_truncated_file_is_rejected(path, fraction):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * fraction)])
    with pytest.raises(InputError, match="cut off"):
        open_space(path)


def test_a_flipped_bit_never_gives_a_wrong_row(path, contents, tmp_path):
    data = path.read_bytes()
    offsets = np.random.default_rng(0).choice(np.flatnonzero(np.frombuffer(data, np.uint8)), 120)
    rejected_count = 0
    for index, offset in enumerate(offsets):
        damaged = bytearray(data)
        damaged[offset] ^= 1 << index % 8
        (copy := tmp_path / f"{index}.h5").write_bytes(damaged)
        try:
            stored = open_space(copy)
            rows = [stored.rows[stored.keys.find(key)] for key in contents.keys]
        except InputError:
            rejected_count += 1
        else:
            assert rows == contents.rows.tolist()
            assert stored.attributes == open_space(path).attributes
    assert rejected_count > 30


def test_verify_finds_damage_in_every_dataset_that_queries_read(path, tmp_path):
    data, offsets = path.read_bytes(), {}
    with h5py.File(io.BytesIO(data)) as file:
        for name in ("vectors", *open_space(path).arrays):
            offsets[name] = file[name].id.get_offset()
    for index, (name, offset) in enumerate(offsets.items()):
        damaged = bytearray(data)
        damaged[offset] ^= 4
        (copy := tmp_path / f"{index}.h5").write_bytes(damaged)
        with pytest.raises(InputError, match=f"/{name} is damaged"):
            verify_space(copy)
