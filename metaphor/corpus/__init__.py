"""From the user's files to columns of tokens and arcs."""
