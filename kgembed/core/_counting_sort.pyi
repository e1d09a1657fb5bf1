from kgembed.core.arrays import Ids

def group_indices(groups: Ids, group_count: int) -> tuple[Ids, Ids]:
    """Return the stable argsort of `groups`, and the `group_count + 1` CSR offsets into it."""
