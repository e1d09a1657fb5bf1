"""Runs `expand` with options given as JSON, and prints when each of its tasks starts and ends.

It imports nothing from `benchmarks`, so that another version's interpreter can run it.
"""

import json
import os
import sys
import time
from contextlib import contextmanager

import kgembed

try:
    from kgembed.core.progress import use_listener
except ImportError:  # before version 0.4.0
    from kgembed.progress import reporting_to as use_listener

task_stack = ["Other"]


def print_task(description):
    os.write(1, f"{time.time()} {description}\n".encode())  # threads report too


@contextmanager
def trace_task(description, total):
    task_stack.append(description)
    print_task(description)
    try:
        yield lambda amount: None
    finally:
        task_stack.remove(description)
        print_task(task_stack[-1])


if __name__ == "__main__":
    with use_listener(trace_task):
        kgembed.expand(**json.loads(sys.argv[1]))
