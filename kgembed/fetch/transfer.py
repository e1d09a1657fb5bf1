"""Downloads one file at a time, with backoff, resumption and checksum verification."""

import hashlib
import logging
import shutil
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, IncompleteRead
from importlib.metadata import version
from pathlib import Path
from ssl import SSLError
from time import sleep
from typing import NamedTuple
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from filelock import FileLock, Timeout

from kgembed.core import progress
from kgembed.core.errors import InputError, KgembedError
from kgembed.io.outputs import publish_file

log = logging.getLogger(__name__)

RETRY_DELAYS = (2, 4, 8, 16, 32)  # seconds; the backoff restarts when bytes arrive
_MAX_DELAY_SECONDS = 600
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 20
_MAX_PAGE_BYTES = 16 << 20
_MIRROR_REMEDY = "; choose another server with --mirror"
_CONTACT_REMEDY = "; give Wikimedia your e-mail or web address with --contact, or use a --mirror"
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


class DownloadError(KgembedError):
    """A download failed."""


class Download(NamedTuple):
    """A URL, its destination path, and its published checksum as `sha1:...`, if any."""

    url: str
    path: Path
    checksum: str = ""
    contact: str | None = None  # the user's address or ''; None unless the server is Wikimedia's


def read_page(url: str, contact: str | None = None) -> str:
    """Return the listing or checksum list at `url`, or '' for a 404."""

    def read_content(response: HTTPResponse) -> bytes:
        content = response.read(_MAX_PAGE_BYTES)
        if response.length and len(content) < _MAX_PAGE_BYTES:
            raise IncompleteRead(content)
        return content

    return (_request(url, contact, read_content) or b"").decode(errors="replace")


def download(item: Download) -> None:
    """Download `item` unless its path exists, resuming a partial download."""
    if item.path.exists():
        if not _is_intact(item.path, item.checksum):
            raise InputError(f"{item.path}: differs from {item.url}; move it away and run again")
        return
    item.path.parent.mkdir(parents=True, exist_ok=True)
    # The leading dot keeps these files from being read as shards.
    part = item.path.with_name(f".{item.path.name}.partial")
    try:
        with FileLock(part.with_suffix(".lock"), timeout=0):
            part.touch()
            _request(item.url, item.contact, partial(_save_response, item, part), part)
            if not _is_intact(part, item.checksum):
                part.unlink()
                raise DownloadError(f"{item.url}: arrived with a wrong checksum; run again")
            publish_file(part, item.path, force=False)
    except Timeout:
        raise InputError(f"{item.path}: another fetch is downloading it; wait for that") from None
    part.with_suffix(".lock").unlink(missing_ok=True)


def _request[T](
    url: str, contact: str | None, consume: Callable[[HTTPResponse], T], part: Path | None = None
) -> T | None:
    """Pass `url` to `consume`, from the end of `part`. None for a missing page or a complete part.

    Transient errors are retried, with a backoff that restarts when the offset grows.
    """
    comment = "; ".join(filter(None, (contact, "downloads dumps for word embeddings")))
    agent = {"User-Agent": f"kgembed/{version('kgembed')} ({comment})"}
    delays = iter(RETRY_DELAYS)
    max_offset = offset = part.stat().st_size if part else 0
    while True:
        headers = agent | ({"Range": f"bytes={offset}-"} if offset else {})
        try:
            with urlopen(Request(url, headers=headers), timeout=_TIMEOUT_SECONDS) as response:
                return consume(response)
        except HTTPError as error:
            is_complete = offset and error.code == HTTPStatus.RANGE_NOT_SATISFIABLE
            if is_complete or (not part and error.code == HTTPStatus.NOT_FOUND):
                return None
            problem, retry_after = f"HTTP status {error.code}", error.headers.get("Retry-After", "")
            if error.code == HTTPStatus.FORBIDDEN:
                remedy = "" if contact is None else _MIRROR_REMEDY if contact else _CONTACT_REMEDY
                problem += f"; the server or a proxy refuses access{remedy}"
                raise DownloadError(f"{url}: {problem}") from error
            if error.code not in _TRANSIENT_STATUSES:
                raise DownloadError(f"{url}: {problem}; check the address") from error
        except (URLError, HTTPException, ConnectionError, TimeoutError, SSLError) as error:
            problem = str(error.reason) if isinstance(error, URLError) else "the connection broke"
            retry_after = ""
        if part and (offset := part.stat().st_size) > max_offset:
            delays, max_offset = iter(RETRY_DELAYS), offset
        if (delay := next(delays, None)) is None:
            remedy = "check the connection, and run the same command to resume"
            raise DownloadError(f"{url}: {problem}; {remedy}")
        if retry_after.isdecimal():
            delay = max(delay, min(int(retry_after[:9]), _MAX_DELAY_SECONDS))
        log.warning(f"{url}: {problem}; trying again in {delay} s")
        sleep(delay)


def _save_response(item: Download, part: Path, response: HTTPResponse) -> None:
    is_resumed = response.status == HTTPStatus.PARTIAL_CONTENT
    with part.open("ab" if is_resumed else "wb") as file:
        if (response.length or 0) > (free := shutil.disk_usage(part.parent).free):
            problem = f"needs {response.length:,} more bytes, and the disk has {free:,}"
            remedy = "make room, or choose another directory with --output"
            raise InputError(f"{item.path}: {problem}; {remedy}")
        with progress.track_task(f"Downloading {item.path.name}", response.length) as advance:
            while chunk := response.read1(_CHUNK_BYTES):
                advance(file.write(chunk))
        if response.length:  # counts down from Content-Length as bytes arrive
            raise IncompleteRead(b"", response.length)


def _is_intact(path: Path, checksum: str) -> bool:
    if not checksum:
        return True
    algorithm, _, expected = checksum.partition(":")
    digest = hashlib.new(algorithm, usedforsecurity=False)
    size = path.stat().st_size
    with path.open("rb") as file, progress.track_task(f"Checking {path.name}", size) as advance:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
            advance(len(chunk))
    return digest.hexdigest() == expected
