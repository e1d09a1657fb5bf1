"""Runs array work in a thread pool. numpy and the kernels release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

_BATCHES_PER_THREAD = 4  # in flight
_thread_count = ContextVar("threads", default=1)


@contextmanager
def use_threads(count: int) -> Iterator[None]:
    """Use `count` threads for the work that starts in this context. The default is one."""
    with _thread_count.set(count):
        yield


def get_thread_count() -> int:
    return _thread_count.get()


def map_in_threads[Batch, Result](
    function: Callable[[Batch], Result], batches: Iterable[Batch]
) -> Iterator[Result]:
    """Map `function` over `batches`, in order. Ctrl-C waits only for the running batches."""
    if (count := _thread_count.get()) == 1:
        yield from map(function, batches)
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield from pool.map(function, batches, buffersize=_BATCHES_PER_THREAD * count)
    finally:
        pool.shutdown(cancel_futures=True)


def run_in_threads[Batch](function: Callable[[Batch], object], batches: Iterable[Batch]) -> None:
    """`map_in_threads` for a `function` without a result."""
    deque(map_in_threads(function, batches), maxlen=0)


def submit_background[Result](call: Callable[[], Result]) -> Callable[[], Result]:
    """Start `call` in a thread, or defer it if there is only one. Returns a result getter."""
    if _thread_count.get() == 1:
        return call
    pool = ThreadPoolExecutor(1)
    with use_threads(1):  # the context also assigns the call's warnings to its build
        future = pool.submit(copy_context().run, call)
    pool.shutdown(wait=False)
    return future.result
