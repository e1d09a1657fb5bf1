import itertools
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest

from kgembed.core.errors import BuildError, InputError
from kgembed.parallel import workers as workers_module
from kgembed.parallel.workers import start_workers


def test_results_are_ordered_and_tasks_consumed_lazily():
    tasks = itertools.count()
    with start_workers(2) as workers:
        results = workers.map(lambda n: (time.sleep(0.05 * (n == 0)), n * n)[1], tasks)
        assert list(itertools.islice(results, 20)) == [n * n for n in range(20)]
    assert next(tasks) < 30


@pytest.mark.parametrize(("count", "tasks"), [(1, [1, 2, 3]), (4, [1])])
def test_single_worker_or_task_starts_no_process(count, tasks):
    with start_workers(count) as workers:
        assert set(workers.map(lambda _: os.getpid(), tasks)) == {os.getpid()}


def test_errors_propagate_and_worker_crash_is_reported():
    def raise_input_error(task):
        raise InputError("bad shard")

    with start_workers(2) as workers:
        with pytest.raises(InputError, match=r"^bad shard$"):
            list(workers.map(raise_input_error, range(3)))
        with pytest.raises(BuildError, match="worker process died"):
            list(workers.map(os._exit, [1, 1]))


def test_workers_need_no_main_guard_and_end_with_a_killed_parent(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, sys\n"
        "from kgembed.parallel.workers import start_workers\n"
        "with start_workers(2) as workers:\n"
        "    print(*set(workers.map(lambda _: os.getpid(), range(9))), flush=True)\n"
        "    sys.stdin.read()\n"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        children = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        parent.kill()
        parent.communicate(timeout=30)  # the pipes stay open for as long as any child lives
    assert children
    assert parent.pid not in [child.pid for child in children]


def test_unreachable_scheduler_is_reported(monkeypatch):
    monkeypatch.setattr(workers_module, "_CONNECT_TIMEOUT", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler"), start_workers(1, address):
            pass
