"""The relations between a noun and a predicate. Stored occurrences number them in this order."""

FEATURE_RELATIONS = ("subj", "dobj", "iobj", "amod", "genitive", "compound", "nmod")
RELATIONS = (*FEATURE_RELATIONS, "copula", "simile")  # The last two serve only to tag expressions.


def feature_name(predicate: str, relation: str, preposition: str = "") -> str:
    """A predicate's slot as the papers write it: `geben-dobj`, or `flow-into-iobj`."""
    return "-".join(filter(None, (predicate, preposition, relation)))
