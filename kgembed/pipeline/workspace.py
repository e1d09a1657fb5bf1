"""Caches finished stages beside the output, so that an interrupted build can resume."""

import hashlib
import logging
import shutil
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout
from isal.isal_zlib import crc32

from kgembed.core.arrays import release_pages
from kgembed.core.errors import BuildError, InputError
from kgembed.parallel.threads import map_in_threads, run_in_threads

log = logging.getLogger(__name__)

_MARKER_NAME, _MANIFEST_NAME = "made-by-kgembed", "manifest.txt"
_CHUNK_BYTES = 1 << 20
_UNFINISHED_SUFFIX = ".unfinished"


def publish_stage(unfinished: Path, directory: Path) -> Path:
    """Record the checksums of `unfinished`, which make fsync unnecessary, and rename it."""
    (unfinished / _MANIFEST_NAME).write_bytes(_compute_manifest(unfinished))
    return unfinished.rename(directory)


def discard_if_damaged(directory: Path) -> None:
    """Remove a stage or checkpoint whose files no longer match its manifest."""
    path = directory / _MANIFEST_NAME
    is_intact = path.is_file() and path.read_bytes() == _compute_manifest(directory)
    if directory.exists() and not is_intact:
        log.warning(f"{directory}: is damaged, so that step is redone")
        _delete_stage(directory)


def _compute_manifest(directory: Path) -> bytes:
    def describe_file(path: Path) -> str:
        checksum = 0
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                checksum = crc32(chunk, checksum)
            return f"{path.relative_to(directory).as_posix()} {file.tell()} {checksum}\n"

    paths = [p for p in directory.rglob("*") if p.is_file() and p.name != _MANIFEST_NAME]
    return "".join(sorted(map_in_threads(describe_file, paths))).encode()


class Workspace:
    """Each stage is a directory, named with a hash of everything that its result depends on."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.deletions = ThreadPoolExecutor(1)  # deleting gigabytes waits for the disk for seconds

    def reserve_directory(self, name: str, *depends_on: object) -> Path:
        """Return the stage's directory, which may not exist, and delete stale ones of `name`."""
        text = repr((version("kgembed"), depends_on))
        path = self.directory / f"{name}.{hashlib.sha256(text.encode()).hexdigest()[:20]}"
        for other in set(self.directory.glob(f"{name}.*")) - {path}:
            _delete_stage(other)
        return path

    def run_stage(
        self,
        name: str,
        depends_on: object,
        fill: Callable[[Path], object],
        get_digests: Callable[[], list[str]] = list,
    ) -> Path:
        """Return the stage's directory, calling `fill` to create it unless it is cached.

        A first run needs its inputs' digests only after `fill`, so that hashing runs beside it.
        """
        if any(self.directory.glob(f"{name}.*")):
            discard_if_damaged(path := self.reserve_directory(name, depends_on, get_digests()))
            if path.exists():
                log.info(f"Resuming: {name} is already done")
                return path
        with self.open_scratch() as unfinished:
            fill(unfinished)
            release_pages()
            path = self.reserve_directory(name, depends_on, get_digests())
            return publish_stage(unfinished, path)

    @contextmanager
    def open_scratch(self) -> Iterator[Path]:
        """Yield a new directory, and start to delete it unless it has been renamed."""
        (path := self.directory / f"{uuid.uuid4().hex}{_UNFINISHED_SUFFIX}").mkdir()
        try:
            yield path
        finally:
            self.deletions.submit(_delete_stage, path)


@contextmanager
def open_workspace(output: Path, user_files: Iterable[Path]) -> Iterator[Workspace]:
    """Lock `<output>.work`, which is removed if the build succeeds or has finished no stage."""
    directory = output.absolute().with_name(name := f"{output.name}.work")
    for path in user_files:
        if path.resolve().is_relative_to(directory.resolve()):
            raise InputError(f"{path}: is inside {name}, which the build deletes; move it")
    is_occupied = directory.is_file() or any(directory.glob("*"))
    if is_occupied and not (directory / _MARKER_NAME).exists():
        raise InputError(f"{directory}: is in the way of the work directory; move it, or change -o")
    directory.mkdir(exist_ok=True)
    if output.exists():
        _restrict_access(directory, output)
    (directory / _MARKER_NAME).touch()
    lock = FileLock(directory / "running.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise BuildError(f"{output}: another run is building it; wait, or change -o") from error
    try:
        run_in_threads(_delete_stage, list(directory.glob(f"*{_UNFINISHED_SUFFIX}")))  # if killed
        with (workspace := Workspace(directory)).deletions:
            yield workspace
        run_in_threads(_delete_stage, list(filter(Path.is_dir, directory.iterdir())))
    finally:
        is_empty = not any(map(Path.is_dir, directory.iterdir()))
        lock.release()
        if is_empty:
            shutil.rmtree(directory, ignore_errors=True)


def _restrict_access(directory: Path, output: Path) -> None:
    """Deny `directory` to the users who cannot read `output`, whose new contents it will hold."""
    directory_status, output_status = directory.stat(), output.stat()
    mode = stat.S_IMODE(directory_status.st_mode)
    if not output_status.st_mode & stat.S_IROTH:
        mode &= ~stat.S_IRWXO
        is_same_group = output_status.st_gid == directory_status.st_gid
        if not (is_same_group and output_status.st_mode & stat.S_IRGRP):
            mode &= ~stat.S_IRWXG
        with suppress(PermissionError):  # a file system without modes
            directory.chmod(mode)


def _delete_stage(stage: Path) -> None:
    """Delete `stage`, renaming it first so that a partial deletion never looks finished."""
    with suppress(OSError):  # Windows cannot delete memory-mapped files
        shutil.rmtree(stage.rename(stage.with_name(f"{uuid.uuid4().hex}{_UNFINISHED_SUFFIX}")))
