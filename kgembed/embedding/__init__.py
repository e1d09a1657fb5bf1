"""Text embedding: `Space.embed`."""
