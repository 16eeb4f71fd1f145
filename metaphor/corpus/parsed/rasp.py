"""RASP's grammatical relations, as text and as XML.

RASP hangs a coordination on its conjunction, and marks a passive with a relation of its own.
Both are spelled out here, so that the arcs mean what they do in other schemes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from metaphor.corpus.inputs import InputFile
from metaphor.corpus.parsed.columns import LONGEST_SENTENCE
from metaphor.corpus.parsed.pieces import too_long
from metaphor.corpus.parsed.trees import Arc, Tree, Word, checked
from metaphor.corpus.xml_stream import elements

_WORD_LIST = re.compile(r"\((.*)\) -?\d+ ; \(.*\)")
_ITEM = re.compile(r"\|((?:\\.|[^|\\])*)\|(?= |$)|(\S+)")
_WORD = re.compile(r"(.+?)(?:\+\w*)?:(\d+)_([^:]+)")
_MOST_QUOTES = 12
_WITH_SUBTYPE = frozenset({"ncmod", "xmod", "cmod", "pmod", "xcomp", "ccomp", "arg_mod", "ta"})


class _Relation(NamedTuple):
    name: str
    subtype: str  # or, of a subject, its slot
    head: int | None  # None for an ellipsis
    dependent: int | None


def read_rasp_text(file: InputFile) -> Iterator[Tree]:
    with file.source.text() as stream:
        lines: list[str] = []
        start = size = 0
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_SENTENCE + 1), ""), 1):
            line = line.strip()
            if lines and _WORD_LIST.fullmatch(line):
                yield _from_text(start, lines)
                lines, size = [], 0
            if line:
                start = start if lines else number
                lines.append(line)
            if (size := size + len(line)) > LONGEST_SENTENCE:
                raise too_long(file)
        if lines:
            yield _from_text(start, lines)


def _items(text: str) -> list[str]:
    return [barred or bare for barred, bare in _ITEM.findall(text)]


def _from_text(line: int, lines: list[str]) -> Tree:
    if not (listed := _WORD_LIST.fullmatch(lines[0])):
        return Tree(line, [], [], "the relations have no word list before them")
    forms, relations = _items(listed[1]), list[_Relation]()
    words: list[Word] = [(form, "_", "_") for form in forms]
    tagged: dict[int, tuple[str, str]] = {}

    def place(item: str) -> int | None:
        if not (found := _WORD.fullmatch(item)):
            return None
        tagged[index := int(found[2][:9]) - 1] = found[1], found[3]
        return index

    for text in lines[1:]:
        if text.startswith("gr-list:"):
            if relations:
                break  # Only the first parse counts.
            continue
        name, *items = _items(text[1:-1]) or [""]
        subtype = items.pop(0) if name in _WITH_SUBTYPE and len(items) > 2 else ""
        if text[0] + text[-1] != "()" or len(items) < (1 if name == "passive" else 2):
            return Tree(line, words, [], "a relation is not of the form (|name| head dependent)")
        dependent = None if name == "passive" else place(items[1])
        relations.append(_Relation(name, "".join(items[2:]) or subtype, place(items[0]), dependent))
    at = _aligned({index: lemma for index, (lemma, _) in tagged.items()}, forms)
    if len(at) < len(tagged):
        return Tree(line, words, [], "the relations do not fit the word list")
    for index, (lemma, tag) in tagged.items():
        words[at[index]] = forms[at[index]], lemma, tag
    return Tree(
        line, words, [(at[head], at[word], label) for head, word, label in _arcs(relations)]
    )


def _aligned(lemmas: dict[int, str], forms: list[str]) -> dict[int, int]:
    """Each index's place in the word list, which lacks the quotation marks that indices count.

    The shift can only grow along the sentence. The best shifts make lemmas start like their forms.
    """
    paths: dict[int, tuple[float, dict[int, int]]] = {0: (0.0, {})}
    previous = -1
    for index, lemma in sorted(lemmas.items()):
        longer = {}
        for shift in range(max(0, index - len(forms) + 1), min(index, _MOST_QUOTES) + 1):
            fitting = [
                (score - 0.1 * (shift - s), path)
                for s, (score, path) in paths.items()
                if 0 <= shift - s < index - previous
            ]
            if fitting:
                score, path = max(fitting, key=lambda found: found[0])
                alike = sum(map(str.__eq__, lemma.lower(), forms[index - shift].lower())) / len(
                    lemma
                )
                longer[shift] = score + alike, {**path, index: index - shift}
        paths, previous = longer, index
    return max(paths.values(), key=lambda found: found[0], default=(0, {}))[1]


def read_rasp_xml(file: InputFile) -> Iterator[Tree]:
    for sentence in elements(file.source, whole=["sentence"]):
        yield _from_xml(sentence)


def _from_xml(sentence: Any) -> Tree:
    forms = [word.text or "" for word in sentence.iterfind("word-list/word")]
    words: list[Word] = []
    place: dict[str | None, int | None] = {None: None}
    for lemma in sentence.iterfind("lemma-list/lemma"):
        number, spelled = lemma.get("wnum", ""), lemma.get("lem", "")
        # With no word list, only the lemma and its affix are left of the text.
        form = "+".join(filter(None, (spelled, lemma.get("affix"))))
        if number.isdecimal() and 0 < int(number) <= len(forms):
            form = forms[int(number) - 1]
        place[lemma.get("num", "")] = len(words)
        words.append((form, spelled, lemma.get("pos", "_")))
    first = sentence.find(".//gr-list")
    relations = [
        _Relation(
            gr.get("type", ""),
            gr.get("init") or gr.get("subtype", ""),
            *(
                place.get(end, -1) if (end := gr.get(key, "")).isdigit() else None
                for key in ("head", "dep")
            ),
        )
        for gr in ([] if first is None else first.iterfind("gr"))
    ]
    return checked(Tree(sentence.sourceline, words, _arcs(relations)))


def _arcs(relations: list[_Relation]) -> list[Arc]:
    joined = defaultdict(list)
    for relation in relations:
        if relation.name == "conj" and relation.dependent is not None:
            joined[relation.head].append(relation.dependent)

    def members(word: int | None) -> list[int]:
        reached = [] if word is None else [word]
        for one in reached:
            reached += [member for member in joined.get(one, ()) if member not in reached]
        return [one for one in reached if one not in joined]

    passive = {verb for r in relations if r.name == "passive" for verb in members(r.head)}
    arcs = []
    for name, subtype, heads, dependents in relations:
        for head in members(heads) if name != "conj" else ():
            label = f"rasp_{name}"
            if name == "ncsubj" and (head in passive or subtype == "obj"):
                label += "-passive"
            elif name == "ncmod" and subtype in ("poss", "prt"):
                label += f"-{subtype}"
            arcs += [(head, dependent, label) for dependent in members(dependents)]
    return arcs
