"""Input streams, decompression, file chunks, matrix files and atomic output."""
