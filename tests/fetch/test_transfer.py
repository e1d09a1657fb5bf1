import hashlib
from types import SimpleNamespace

import pytest
from filelock import FileLock

from kgembed.core.errors import InputError
from kgembed.fetch import transfer
from kgembed.fetch.transfer import RETRY_DELAYS, Download, DownloadError, download, read_page

CONTENT = bytes(range(100))


@pytest.fixture
def item(server, tmp_path):
    server.files["/file"] = CONTENT
    checksum = f"sha1:{hashlib.sha1(CONTENT).hexdigest()}"
    return Download(f"{server.url}/file", tmp_path / "file", checksum)


def test_downloads_once_and_leaves_only_the_file(server, item, tmp_path):
    download(item)
    download(item)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [CONTENT]
    [(_, headers)] = server.requests
    assert headers["User-Agent"].startswith("kgembed/")


def test_resumes_for_as_long_as_bytes_arrive(server, item):
    server.faults["/file"] = ["truncated"] * 8
    download(item)
    assert item.path.read_bytes() == CONTENT
    ranges = [headers["Range"] for _, headers in server.requests]
    assert ranges == [None, *(f"bytes={start}-" for start in range(10, 90, 10))]


def test_restarts_on_server_without_range_support(server, item):
    server.faults["/file"] = ["truncated", "no ranges"]
    download(item)
    assert item.path.read_bytes() == CONTENT


def test_honours_retry_after(server, item, delays):
    server.faults["/file"] = [503, 503, 429]
    download(item)
    assert delays == [2, 4, 90]


def test_later_run_resumes(server, item):
    server.faults["/file"] = ["truncated", *[503] * len(RETRY_DELAYS)]
    with pytest.raises(DownloadError, match=r"status 503; .*run the same command"):
        download(item)
    assert not item.path.exists()
    download(item)
    assert server.requests[-1][1]["Range"] == "bytes=10-"
    assert item.path.read_bytes() == CONTENT


def test_resumes_after_interrupted_verification(item, tmp_path):
    (tmp_path / ".file.partial").write_bytes(CONTENT)
    download(item)
    assert item.path.read_bytes() == CONTENT


def test_forbidden_status_is_not_retried(server, item):
    server.faults["/file"] = [403]
    with pytest.raises(DownloadError, match="status 403"):
        download(item)
    assert len(server.requests) == 1


def test_checksum_mismatch_publishes_no_file(server, item):
    server.faults["/file"] = ["corrupt"]
    with pytest.raises(DownloadError, match="wrong checksum"):
        download(item)
    assert not item.path.exists()
    download(item)
    assert item.path.read_bytes() == CONTENT


def test_existing_file_is_not_overwritten(item):
    item.path.write_text("mine")
    with pytest.raises(InputError, match="move it away"):
        download(item)
    assert item.path.read_text() == "mine"


def test_concurrent_download_is_rejected(item, tmp_path):
    with FileLock(tmp_path / ".file.lock"), pytest.raises(InputError, match="another fetch"):
        download(item)


def test_full_disk_is_detected_before_download(item, monkeypatch):
    monkeypatch.setattr(transfer.shutil, "disk_usage", lambda path: SimpleNamespace(free=99))
    with pytest.raises(InputError, match="needs 100 more bytes"):
        download(item)


def test_truncated_page_is_retried_and_missing_page_is_empty(server):
    server.files["/list"] = b"longer than ten bytes"
    server.faults["/list"] = ["truncated"]
    assert read_page(f"{server.url}/list") == "longer than ten bytes"
    assert read_page(f"{server.url}/absent") == ""
