"""Parsed corpora: their layouts and label schemes, read into batches of tokens and arcs."""
