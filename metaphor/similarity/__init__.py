"""From counts to a graph of similar nouns, on Dask."""
