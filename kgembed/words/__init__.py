"""The word table: what queries need to know about terms, computed when a space is written."""
