"""Links each stage to the exact inputs that it read, and to what it reported about them."""

import hashlib
import json
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kgembed.core import progress
from kgembed.core.errors import InputError
from kgembed.parallel.workers import Workers
from kgembed.pipeline.plan import Plan, Source
from kgembed.pipeline.workspace import Workspace
from kgembed.sources.report import SourceReport

log = logging.getLogger(__name__)

_CHUNK_BYTES = 1 << 20
_MAX_THREADS = 8  # which already saturate a disk
_PROGRESS_SECONDS = 0.2
_NOTICES_NAME = "notices.json"
_current_handler = ContextVar[logging.Handler | None]("handler", default=None)


def _get_version(path: Path) -> tuple[int, ...]:
    """Return what a write changes, the ctime last; or () for a missing file."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Fingerprints:
    """Hashes `files` in background threads, since one can change and keep its size and mtime."""

    def __init__(self, files: Sequence[Path], threads: int) -> None:
        if pipes := [file for file in files if not file.is_file()]:
            raise InputError(
                f"{pipes[0]}: is a pipe or device, which can be read only once; give a file"
            )
        self._pool = ThreadPoolExecutor(min(threads, _MAX_THREADS))
        self._is_closed, self._done_bytes = threading.Event(), dict.fromkeys(files, 0)
        self._versions = {file: _get_version(file) for file in files}
        self._digests = {
            file: self._pool.submit(self._hash_file, file, version)
            for file, version in self._versions.items()
        }

    def get_digests(self, files: Sequence[Path]) -> list[str]:
        """Return the hexadecimal SHA-256 of each of `files`, waiting for those in progress."""
        futures, reported = [self._digests[file] for file in files], 0
        if wait(futures, _PROGRESS_SECONDS).not_done:
            name = files[0].name if len(files) == 1 else f"{len(files):,} files"
            total = sum(self._versions[file][1] for file in files)
            with progress.track_task(f"Checking {name}", total) as advance:
                while wait(futures, _PROGRESS_SECONDS).not_done:
                    advance((done := sum(map(self._done_bytes.__getitem__, files))) - reported)
                    reported = done
        return [future.result() for future in futures]

    def has_changed(self, file: Path) -> bool:
        """Whether `file` was modified or removed since the build started."""
        initial, current = self._versions[file], _get_version(file)
        # A new ctime alone means a chmod or a new link, or else a write that restored the mtime.
        is_new_ctime = current != initial and current[:-1] == initial[:-1]
        if is_new_ctime and [self._hash_file(file, current)] == self.get_digests([file]):
            self._versions[file] = current
        return self._versions[file] != current

    def check_unchanged(self, files: Sequence[Path]) -> None:
        """Raise `InputError` if one of `files` has changed since the build started."""
        if changed := next(filter(self.has_changed, files), None):
            raise InputError(
                f"{changed}: changed during the build; run the command again to resume "
                "with its new contents"
            )

    def close(self) -> None:
        """Cancel the pending hashes."""
        self._is_closed.set()
        self._pool.shutdown(cancel_futures=True)

    def _hash_file(self, path: Path, version: tuple[int, ...]) -> str:
        """Return the digest of this `version` of `path`, or "" if it was replaced meanwhile."""
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while not self._is_closed.is_set() and (chunk := file.read(_CHUNK_BYTES)):
                digest.update(chunk)
                self._done_bytes[path] += len(chunk)
        return digest.hexdigest() if _get_version(path) == version else ""


@dataclass(frozen=True)
class Build:
    """What all stages share. It collects the space's attributes `sources` and `reports`."""

    plan: Plan
    workspace: Workspace
    workers: Workers
    fingerprints: Fingerprints
    threads: int | None  # None is all cores, which a cluster's worker counts itself
    sources: list[dict[str, Any]] = field(default_factory=list)
    reports: list[dict[str, Any]] = field(default_factory=list)

    def run_stage(
        self, name: str, depends_on: object, fill: Callable[[Path], object], *sources: Source
    ) -> Path:
        """`Workspace.run_stage` for a `fill` that reads `sources`, and may return its report."""
        files = [file for source in sources for file in source.files]
        paths, is_reused = [*files, *(source.path for source in sources)], True

        def fill_and_record(directory: Path) -> None:
            nonlocal is_reused
            is_reused = False
            try:
                with record_warnings() as notices:
                    if isinstance(report := fill(directory), SourceReport):
                        notices.append((report.log_level, f"{sources[0].path}: {report}"))
            except InputError:
                self.fingerprints.check_unchanged(files)  # a partly written file looks corrupt
                raise
            saved = list(map(str, paths)), list(dict.fromkeys(notices))
            (directory / _NOTICES_NAME).write_text(json.dumps(saved), "utf-8")

        def get_digests() -> list[str]:
            digests = self.fingerprints.get_digests(files)
            self.fingerprints.check_unchanged(files)
            return digests

        directory = self.workspace.run_stage(name, depends_on, fill_and_record, get_digests)
        for file, digest in zip(files, get_digests(), strict=True):
            entry = {"kind": sources[0].role, "file": file.name, "bytes": file.stat().st_size}
            self.sources.append(entry | {"sha256": digest})
        earlier_paths, notices = json.loads((directory / _NOTICES_NAME).read_text("utf-8"))
        current_paths = dict(zip(earlier_paths, paths, strict=True))  # an input may have moved
        for level, message in notices:
            prefix = max(filter(message.startswith, earlier_paths), key=len, default="")
            path, text = current_paths.get(prefix), message.removeprefix(prefix)
            if is_reused:
                log.log(level, f"{path or ''}{text}")
            text = path.absolute().name + text if path else text  # a space stores no directory
            self.reports.append({"level": logging.getLevelName(level).lower(), "message": text})
        return directory


@contextmanager
def record_warnings() -> Iterator[list[tuple[int, str]]]:
    """Yield a list that receives the level and message of each warning in this context.

    That includes its `submit_background` calls, but no build in another thread.
    """
    logger, handler = logging.getLogger("kgembed"), logging.Handler(logging.WARNING)
    notices = []

    def record_warning(record: logging.LogRecord) -> bool:
        if _current_handler.get() is handler:
            notices.append((record.levelno, record.getMessage()))
        # This handler must not suppress `logging.lastResort` in a program without handlers.
        if not (logging.root.handlers or logger.handlers[1:]) and logging.lastResort:
            logging.lastResort.handle(record)
        return False

    handler.addFilter(record_warning)
    logger.addHandler(handler)
    try:
        with _current_handler.set(handler):
            yield notices
    finally:
        logger.removeHandler(handler)
