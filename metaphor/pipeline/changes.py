"""What an update changed: files, text and mappings."""

from typing import Any

from metaphor.store.reader import StoredRun
from metaphor.store.stage import tally

_LISTED = 100


def changes_between(old: StoredRun | None, new: StoredRun) -> dict[str, Any]:
    before, after = _file_versions(old), _file_versions(new)
    files = {
        "added_files": after.keys() - before.keys(),
        "changed_files": {file for file in after if before.get(file, after[file]) != after[file]},
        "removed_files": before.keys() - after.keys(),
    }
    had, has = old.counters("extract") if old else {}, new.counters("extract")
    earlier, later = _mappings(old), _mappings(new)
    return {
        **{name: tally(sorted(found), _LISTED) for name, found in files.items()},
        **{unit: has[unit] - had.get(unit, 0) for unit in ("documents", "tokens")},
        "lost_fields": [name for name in _fields(old) if name not in _fields(new)],
        "new_mappings": _not_among(later, earlier),
        "vanished_mappings": _not_among(earlier, later),
    }


def _file_versions(run: StoredRun | None) -> dict[str, str]:
    if run is None or not run.has("listing"):
        return {}
    table = run.read("listing", ["file", "version"])
    return dict(zip(table["file"].to_pylist(), table["version"].to_pylist(), strict=True))


def _fields(run: StoredRun | None) -> list[str]:
    return list(next(run.batches("documents")).column_names) if run and run.has("documents") else []


def _mappings(run: StoredRun | None) -> list[dict[str, Any]]:
    return list(run.read("mappings").to_pylist()) if run and run.has("mappings") else []


def _not_among(rows: list[dict[str, Any]], others: list[dict[str, Any]]) -> list[str]:
    """WAR IS A FIRE is not new if it was listed as CONFLICT IS A FIRE, with war as a noun."""

    def same(one: dict[str, Any], other: dict[str, Any]) -> bool:
        return one["source"] == other["source"] and (
            one["target"] in other["nouns"] or other["target"] in one["nouns"]
        )

    return [row["name"] for row in rows if not any(same(row, other) for other in others)]
