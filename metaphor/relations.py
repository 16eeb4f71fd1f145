"""The relations between a noun and a predicate. Stored occurrences number them in this order."""

RELATIONS = ("subj", "dobj", "iobj", "amod", "genitive", "compound", "nmod")


def feature_name(predicate: str, relation: str, preposition: str = "") -> str:
    """A predicate's slot as the papers write it: `geben-dobj`, or `flow-into-iobj`."""
    return "-".join(filter(None, (predicate, preposition, relation)))
