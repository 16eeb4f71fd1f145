"""spaCy's models: finding them, and running their weights faster than spaCy does."""
