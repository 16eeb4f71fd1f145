"""The order of the stages, and what is out of date."""
