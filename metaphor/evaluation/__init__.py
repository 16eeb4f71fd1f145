"""Measures against gold data and blind judges."""
