from kgembed.core.arrays import Floats, Longs

def parse_binary_rows(data: bytes, vectors: Floats, offsets: Longs) -> tuple[list[bytes], int]:
    """Fill `vectors` from the complete rows of `data`; return their words and byte count."""

def parse_text_rows(data: bytes, vectors: Floats) -> tuple[list[bytes], int]:
    """Like `parse_binary_rows`, for text. Stops before a line that does not end in numbers."""
