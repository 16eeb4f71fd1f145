"""Who uses which metaphors, and when: tagged expressions, and statistics on them."""
