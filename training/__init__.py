"""Labels, the lexicon, and the scripts that make the shipped weights. Not installed."""
