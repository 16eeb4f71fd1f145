"""Clusterers: arrays in, arrays out."""
