"""From concepts to metaphors, and the evidence for them."""
