"""Restrictions of Windows, mocked so that they are tested on every platform."""

import bz2
import os
from pathlib import Path

import indexed_bzip2
import pytest

import kgembed
from kgembed.io import streams


@pytest.mark.parametrize("threads", [1, 2])
def test_bzip2_path_outside_the_ansi_code_page(tmp_path, monkeypatch, threads):
    def open_with_ansi_path(file, original_open=indexed_bzip2.open, **options):
        if isinstance(file, str | os.PathLike):
            file = os.fspath(file).encode("cp1252", "replace").decode("cp1252")
        return original_open(file, **options)

    monkeypatch.setattr(indexed_bzip2, "open", open_with_ansi_path)
    path = tmp_path / "Данные 資料" / "dump.xml.bz2"
    path.parent.mkdir()
    path.write_bytes(bz2.compress(b"<mediawiki>") + bz2.compress(b"</mediawiki>"))
    with streams.open_binary(path, threads) as stream:
        assert stream.read() == b"<mediawiki></mediawiki>"


def test_a_rebuild_of_an_open_space_keeps_its_result(toy_data, files, monkeypatch):
    def replace_unless_open(source, target, replace=Path.replace):
        if target == files.output:
            raise PermissionError(13, "Access is denied", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    files.output.write_bytes(b"the old space")
    with pytest.raises(kgembed.InputError, match="is in use") as error:
        kgembed.expand(
            toy_data.init,
            dumps=[toy_data.dewiki],
            output=files.output,
            force=True,
            **toy_data.options,
        )
    (fallback,) = files.output.parent.glob("space-*.h5")
    assert fallback.name in str(error.value)
    assert f"de:{toy_data.de[0]}" in kgembed.load(fallback)
    assert files.output.read_bytes() == b"the old space"
