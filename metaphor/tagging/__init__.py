"""The trained tagger: which words are metaphors, from what source, and about what."""
