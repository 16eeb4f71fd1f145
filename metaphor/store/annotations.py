"""What a researcher adds to a run folder. Updates leave it alone; a snapshot takes a copy."""

from typing import Any

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.folder import Manifest, RunFolder
from metaphor.store.receipts import read_json

JUDGEMENT = "judgement.toml"
VERDICTS = "verdicts"


def read_annotations(folder: RunFolder, manifest: Manifest) -> dict[str, Any]:
    """The text of the judgement file, and the samples of expressions that were judged."""
    if "annotations" in manifest:
        return dict(manifest["annotations"])
    try:
        text = paths.read_bytes(folder / JUDGEMENT).decode("utf-8-sig")
    except FileNotFoundError:
        text = ""
    except UnicodeError:
        raise MetaphorError(f"{folder}/{JUDGEMENT} is not UTF-8. Save it as that.") from None
    samples = (read_json(folder / f"{VERDICTS}/{n}") for n in paths.names_in(folder / VERDICTS))
    return {"judgement": text, "samples": list(filter(None, samples))}


def sheet_keys(folder: RunFolder) -> list[dict[str, Any]]:
    """For each sample of expressions that went out to judges: which hit each item is."""
    names = (name for name in paths.names_in(folder / "judging") if name.startswith("sample-"))
    return list(filter(None, (read_json(folder / f"judging/{name}") for name in names)))
