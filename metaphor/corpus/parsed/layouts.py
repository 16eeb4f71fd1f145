"""Column layouts, and which of them a file is in."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from metaphor.errors import MetaphorError

WORD_COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
_COLUMNS = {"id", *WORD_COLUMNS, "head", "label", "misc", "sentence", "_", "..."}
_DARIAH = {
    "SentenceId": "sentence",
    "TokenId": "id",
    "Token": "form",
    "Lemma": "lemma",
    "POS": "xpos",
    "DependencyHead": "head",
    "DependencyRelation": "label",
}
_NUMBER = re.compile(r"(\d+_)?\d+")
_FITTING = 0.5  # of a file's first token lines


@dataclass(frozen=True)
class Layout:
    name: str
    columns: tuple[str, ...]
    open_ended: bool = False

    @classmethod
    def of(cls, name: str, columns: Sequence[str]) -> "Layout":
        named = [column for column in columns if column != "_"]
        needed = {"form", "head", "label"} | ({"id"} if "sentence" in named else set())
        if (
            not _COLUMNS >= set(named) >= needed
            or len(set(named)) < len(named)
            or "..." in columns[:-1]
        ):
            raise MetaphorError(
                f"'{' '.join(columns)}' is not a layout. Name one of {', '.join(known_layouts())}, "
                "or list columns from: id form lemma upos xpos feats head label misc sentence _"
            )
        return cls(name, tuple(column for column in columns if column != "..."), "..." in columns)

    def at(self, column: str) -> int:
        return self.columns.index(column) if column in self.columns else -1

    @property
    def vertical(self) -> bool:
        return self.at("id") != 0 and self.at("sentence") < 0

    @property
    def boundary(self) -> re.Pattern[bytes]:
        """Matches up to a place where one sentence has ended and the next has not begun."""
        if (at := self.at("sentence")) >= 0:
            before = rb"(?:[^\t\n]*\t){%d}" % at
            return re.compile(
                rb"\n%b([^\t\n]*)\t[^\n]*\n(?=%b(?!\1\t)[^\t\n]*\t)" % (before, before)
            )
        if not self.vertical:
            # A blank line before a comment or a token. A line break in a token never looks so.
            return re.compile(rb"\n[ \t\r]*\n(?=[#1-9])")
        first = rb"|\n(?=(?:[^\t\n]*\t){%d}1\t)" % self.at("id") if self.at("id") > 0 else b""
        return re.compile(rb"\n(?:</s>)?\r?\n" + first)


@cache
def known_layouts() -> dict[str, Layout]:
    table = tomllib.loads((files(__package__) / "layouts.toml").read_text("utf-8"))
    return {name: Layout.of(name, columns.split()) for name, columns in table.items()}


def described(setting: str) -> Layout:
    """A layout's name, or a list of its columns."""
    return known_layouts().get(setting.lower()) or Layout.of(
        "custom", setting.replace(",", " ").split()
    )


def recognise(head: str, name: str) -> Layout | None:
    """The layout in which the start of a file reads as dependency trees, if it has token lines."""
    lines = [line.rstrip("\r") for line in head.split("\n")[:400]]
    lines = lines[:-1] if len(lines) > 20 else lines  # The last may be cut short.
    rows = [line.rstrip("\t ").split("\t") for line in lines if "\t" in line.strip()]
    if rows and {"SentenceId", "TokenId", "Token"} <= set(rows[0]):
        heads = (dict(zip(rows[0], row, strict=False)).get("DependencyHead", "") for row in rows)
        if not any(map(str.isdigit, heads)):
            raise MetaphorError(
                f"{name} has no dependency heads: the DARIAH pipeline's dependency parser is off "
                "by default. Run it with the parser on, or give the raw text instead."
            )
        return Layout.of("dariah", [_DARIAH.get(title, "_") for title in rows[0]])
    rows = [row for row in rows if not row[0].startswith("# ")]
    if not rows or len(rows) < 0.2 * sum(
        not line.startswith(("#", "<")) for line in lines if line.strip()
    ):
        return None
    fits = {layout: _fit(layout, rows) for layout in known_layouts().values()}
    best = [
        layout for layout, fit in fits.items() if fit >= max(_FITTING, max(fits.values()) - 0.1)
    ]
    # Gold and predicted columns side by side are the same tree, not a doubt about the layout.
    if len({layout.name.removesuffix("-predicted") for layout in best}) > 1:
        raise MetaphorError(
            f"{name} fits the layouts {' and '.join(layout.name for layout in best)}. "
            "Say which it is with --layout."
        )
    if best:
        return best[0]
    if _is_prose(rows):
        return None
    if len(rows[0]) == len(known_layouts()["conllu"].columns) and rows[0][0] == "1":
        return known_layouts()["conllu"]  # Reading it will say what is wrong, and where.
    raise MetaphorError(
        f"{name} has {len(rows[0])} columns of tokens, but no dependency heads in a known place. "
        'If it has them, list its columns, as in --layout "id form lemma xpos head label". '
        "If it was never parsed for dependencies, give its raw text instead."
    )


def _is_prose(rows: list[list[str]]) -> bool:
    return sum(any(cell.count(" ") > 3 for cell in row) for row in rows) > len(rows) / 2


def _fit(layout: Layout, rows: list[list[str]]) -> float:
    """The share of token lines that have the layout's width, numbers and a label."""
    number, head, label, width = (
        layout.at("id"),
        layout.at("head"),
        layout.at("label"),
        len(layout.columns),
    )
    roots = ("-",) if layout.vertical else ()

    def fits(row: list[str]) -> bool:
        if len(row) < width or (len(row) > width and not layout.open_ended):
            return False
        numbered = number < 0 or _NUMBER.match(row[number])
        headed = _NUMBER.fullmatch(row[head]) or row[head] in roots
        return bool(numbered and headed and any(map(str.isalpha, row[label])))

    return sum(map(fits, rows)) / len(rows)
