"""Raw input: its documents, and parsing them."""
