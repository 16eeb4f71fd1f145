"""Select expressions, apply the researcher's judgement once, and group them."""
