"""Writes output files atomically, never over an input, and preserving their permissions."""

import io
import os
import shutil
import signal
import stat
import sys
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kgembed.core.errors import InputError
from kgembed.io.streams import StrPath

_TERMINATION_SIGNALS = [signal.SIGTERM] + ([] if sys.platform == "win32" else [signal.SIGHUP])


def check_output(path: StrPath, force: bool, inputs: Iterable[StrPath | io.IOBase] = ()) -> Path:
    """Return `path` if a file may be written there. `inputs` are paths or open files."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a directory; give the name of the file to write")
    if path.exists() and any(_is_same_file(path, source) for source in inputs):
        raise InputError(f"{path}: is also an input; choose another name for the output")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a pipe or device; give the name of a regular file")
    if path.exists() and not force:
        raise InputError(f"{path}: already exists; choose another name, or replace it with --force")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the directory {path.parent} does not exist; create it first")
    return path


def _is_same_file(path: Path, source: StrPath | io.IOBase) -> bool:
    """Compare inodes, so that symbolic and hard links count."""
    try:
        status = os.fstat(source.fileno()) if isinstance(source, io.IOBase) else Path(source).stat()
    except OSError:  # a missing file, or a stream in memory
        return False
    return os.path.samestat(path.stat(), status)


@contextmanager
def write_atomically(path: StrPath, force: bool = False) -> Iterator[Path]:
    """Yield an empty temporary file, which becomes `path` only if the block succeeds."""
    path = check_output(path, force)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    with unwind_on_termination():
        try:
            partial.touch(0o600 if path.exists() else 0o666, exist_ok=False)
            yield partial
            publish_file(partial, path, force)
        finally:
            partial.unlink(missing_ok=True)


def publish_file(source: Path, path: Path, force: bool) -> None:
    """Sync `source` to disk, and rename it to `path`."""
    with source.open("rb+") as file:
        os.fsync(file.fileno())
    if check_output(path, force).exists():
        _copy_permissions(path, source)
    try:
        source.replace(path)
    except PermissionError as error:  # Windows cannot replace an open file, such as a loaded space
        fallback = source.rename(path.with_stem(f"{path.stem}-{uuid.uuid4().hex[:8]}"))
        raise InputError(
            f"{path}: is in use or protected, so the result is in {fallback.name} beside it; "
            f"close the programs that have {path.name} open, and rename the result"
        ) from error


def _copy_permissions(source: Path, target: Path) -> None:
    """Copy the owner, group, mode and ACL, as far as this user and the file system allow."""
    status = source.stat()
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
    with suppress(OSError):
        if target.stat().st_gid == status.st_gid:
            shutil.copystat(source, target)  # includes the extended attribute that holds an ACL
            os.utime(target)
        else:  # the group bits would apply to other users
            target.chmod(stat.S_IMODE(status.st_mode) & ~stat.S_IRWXG)


@contextmanager
def unwind_on_termination() -> Iterator[None]:
    """Let SIGTERM and SIGHUP run the block's `finally` clauses before they end the process.

    A signal that the application handles or ignores is left to it.
    """
    received: list[int] = []

    def raise_exit(signum: int, frame: object) -> None:
        if not received:  # a second signal must not interrupt the cleanup
            received.append(signum)
            raise SystemExit(128 + signum)

    with ExitStack() as stack:
        stack.callback(lambda: signal.raise_signal(received[0]) if received else None)
        is_main_thread = threading.current_thread() is threading.main_thread()
        for signum in _TERMINATION_SIGNALS:
            if is_main_thread and signal.getsignal(signum) == signal.SIG_DFL:
                stack.callback(signal.signal, signum, signal.SIG_DFL)
                signal.signal(signum, raise_exit)
        yield
