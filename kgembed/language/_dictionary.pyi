class LemmaDictionary:
    """Maps word forms to lemmas. `data` is a decompressed dictionary file of simplemma."""

    def __init__(self, data: bytes) -> None: ...
    def get(self, form: str) -> str | None:
        """Return the lemma of exactly this spelling, or None."""
