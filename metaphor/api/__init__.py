"""The Python interface. It mirrors the commands, and returns DataFrames."""
