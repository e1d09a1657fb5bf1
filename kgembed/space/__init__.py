"""The `Space` facade, through which all queries on a built space run."""

from kgembed.space.space import Space, load

__all__ = ["Space", "load"]
