from kgembed.core.arrays import Ids, Mask
from kgembed.core.strings import StringTable

def split_rows(line: bytearray, columns: list[object], id_column: int) -> bool:
    """Append the rows in `line`, which is overwritten, to those of `columns` that are not None.

    `id_column` is an array, the others are string tables. Returns False for invalid rows.
    """

def make_link_keys(
    titles: StringTable, wiki_ids: Ids, wikis: list[tuple[str, str]]
) -> tuple[Mask, StringTable]:
    """Mask the valid `titles`, and return their keys.

    `wiki_ids` index `wikis`, which has pairs of a language ('' to skip it) and its key prefix.
    """
