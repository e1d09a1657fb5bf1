"""Runs tasks on this machine's cores or on a Dask cluster, through one ordered `map`."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, cast

from kgembed.core.errors import BuildError, InputError

_TASKS_PER_WORKER = 3  # in flight: enough to keep each busy while the oldest is awaited
_OBJECTS_PER_COLLECTION = 200_000  # a task allocates many small objects, but few cycles
_CONNECT_TIMEOUT = 10  # seconds, like the next two
_JOIN_TIMEOUT = 60
_IDLE_TIMEOUT = 10  # after which a Dask worker's processes end, and free their memory
_CRASH = (
    "a worker process died, most likely for lack of memory; "
    "run the command again to resume, with fewer {} if it recurs"
)


def count_available_cores() -> int:
    """Return the number of cores that this process may use, respecting container limits."""
    from loky import cpu_count

    return int(cpu_count())


class Workers:
    """A pool of `count` local processes, started on first use."""

    is_remote = False

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: Any = None
        self._errors: dict[type[Exception], str] = {BrokenExecutor: _CRASH.format("--threads")}

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Iterable[Task], has_threads: bool = False
    ) -> Iterator[Result]:
        """Map `function` over `tasks`, in order, consuming only a few tasks ahead of the results.

        With `has_threads`, a task is multithreaded and needs no separate process on a cluster.
        A cluster reruns a task if its worker dies, so a task must write its files atomically.
        """
        tasks = iter(tasks)
        first_tasks = list(islice(tasks, 2 if self.count > 1 else 0))
        if len(first_tasks) < 2 and not self.is_remote:
            yield from map(function, chain(first_tasks, tasks))
            return
        # The `map` methods of loky and Dask submit all tasks at once: they have no `buffersize`.
        pending: deque[Future[Result]] = deque()
        with self._translate_errors():
            for task in chain(first_tasks, tasks):
                pending.append(self._submit_call(partial(function, task), has_threads))
                if len(pending) >= _TASKS_PER_WORKER * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def submit_background[Result](self, call: Callable[[], Result]) -> Callable[[], Result]:
        """Start `call` on a worker, or defer it if there is only one. Returns a result getter."""
        if self.count == 1:
            return call
        return self._translate_errors()(self._submit_call(call, has_threads=False).result)

    def close(self) -> None:
        """Terminate the processes to free their memory. Later tasks start new ones."""
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def _submit_call[Result](self, call: Callable[[], Result], has_threads: bool) -> Future[Result]:
        from loky import ProcessPoolExecutor

        if self._pool is None:
            self._pool = ProcessPoolExecutor(self.count, **_get_pool_options())
        return cast(Future[Result], self._pool.submit(call))

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except tuple(self._errors) as error:
            kind = next(kind for kind in self._errors if isinstance(error, kind))
            raise BuildError(self._errors[kind]) from error


class _Cluster(Workers):
    """The workers of a Dask scheduler. They must see the files under the same paths."""

    is_remote = True

    def __init__(self, client: Any) -> None:
        from distributed import KilledWorker

        super().__init__(sum(client.nthreads().values()))
        self._client = client
        self._errors = {
            KilledWorker: "one task killed several Dask workers, most likely for lack of memory; "
            "raise their --memory-limit and run the command again to resume",
            BrokenExecutor: _CRASH.format("--nthreads for `dask worker`"),
            CancelledError: "the Dask scheduler disconnected; "
            "start it and run the command again to resume",
        }

    def _submit_call[Result](self, call: Callable[[], Result], has_threads: bool) -> Future[Result]:
        # Arguments are bound, since Dask would search a list or tuple argument for nested tasks.
        bound = call if has_threads else partial(_run_in_process, call)
        return cast(Future[Result], self._client.submit(bound, pure=False))


def _run_in_process[Result](call: Callable[[], Result]) -> Result:
    """Run `call` in a subprocess if the Dask worker has several threads, which share one GIL."""
    from distributed import get_worker
    from loky import get_reusable_executor

    if (threads := get_worker().state.nthreads) == 1:
        return call()
    # A daemon may have no children, which could outlive it. These exit with their parent.
    multiprocessing.current_process().daemon = False
    pool = get_reusable_executor(threads, timeout=_IDLE_TIMEOUT, **_get_pool_options())
    return cast(Result, pool.submit(call).result())


def _get_pool_options() -> dict[str, Any]:
    environment = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return {"initializer": _prepare_worker, "initargs": (os.getpid(),), "env": environment}


def start_workers(count: int, scheduler: str | None = None) -> AbstractContextManager[Workers]:
    """Open `count` local workers, or all workers of the Dask scheduler at `scheduler`."""
    return _connect_cluster(scheduler) if scheduler else closing(Workers(count))


@contextmanager
def _connect_cluster(scheduler: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask; run: pip install 'kgembed[dask]'") from error
    with ExitStack() as stack:
        try:
            client = Client(scheduler, timeout=_CONNECT_TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
            stack.enter_context(client).wait_for_workers(1, timeout=_JOIN_TIMEOUT)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{scheduler}: no Dask scheduler with a worker responds; "
                "start `dask scheduler` and `dask worker`, or check the address"
            ) from error
        yield _Cluster(client)


def _prepare_worker(parent_pid: int) -> None:
    exit_with_parent(parent_pid)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def exit_with_parent(parent_pid: int) -> None:
    """Ignore SIGINT, and exit when the process `parent_pid` ends, even if it is killed."""
    import psutil

    def poll_parent() -> None:
        try:
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=poll_parent, daemon=True).start()
