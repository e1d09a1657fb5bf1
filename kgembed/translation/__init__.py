"""Translation ranking: `Space.translate`."""
