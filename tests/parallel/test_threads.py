import threading

import pytest

from kgembed.parallel.threads import map_in_threads, submit_background, use_threads


@pytest.mark.parametrize("count", [1, 3])
def test_results_are_ordered_and_prefetch_is_bounded(count):
    batches = iter(range(1000))
    with use_threads(count):
        results = map_in_threads(lambda number: -number, batches)
        assert [next(results) for _ in range(5)] == [0, -1, -2, -3, -4]
        results.close()
    assert next(batches) < 20


def test_default_runs_in_calling_thread():
    def get_thread_ids():
        return {
            *map_in_threads(lambda _: threading.get_ident(), "ab"),
            submit_background(threading.get_ident)(),
        }

    assert get_thread_ids() == {threading.get_ident()}
    with use_threads(2):
        assert threading.get_ident() not in get_thread_ids()


def test_background_error_is_raised_by_result_getter():
    with use_threads(2):
        result = submit_background(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        result()
