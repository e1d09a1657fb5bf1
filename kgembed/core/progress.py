"""Reports the progress of long tasks to a listener. Notices go through `logging`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

type Advance = Callable[[float], None]
type Listener = Callable[[str, float | None], AbstractContextManager[Advance]]

_listeners: list[Listener] = [lambda description, total: nullcontext(lambda amount: None)]


def track_task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Start a task of `total` units. The context yields a callback that takes each increment."""
    return _listeners[-1](description, total)


def track_items[Item](description: str, items: Iterable[Item], count: int) -> Iterator[Item]:
    """Yield the `count` `items` as one task, which advances when an item has been processed."""
    with track_task(description, count) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def use_listener(listener: Listener) -> Iterator[None]:
    """Send the tasks that start inside this context to `listener`."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
