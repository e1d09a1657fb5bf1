def make_name_key(language: str, text: str) -> str | None:
    """Return the normalised term key of `text`, or None if it is empty or too long.

    A name above the length limit is counted in the source's report.
    """

def make_title_key(language: str, title: str) -> str:
    """Equivalent to `keys.article_key`, but faster if `title` is already normalised."""
