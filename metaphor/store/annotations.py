"""What a researcher adds to a run folder. Updates leave it alone; a snapshot takes a copy."""

from typing import Any

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.decisions import read_changes
from metaphor.store.folder import Manifest, RunFolder

JUDGEMENT = "judgement.toml"


def read_annotations(folder: RunFolder, manifest: Manifest) -> dict[str, Any]:
    """The text of the judgement file, and the changes in the store of decisions."""
    if "annotations" in manifest:
        return dict(manifest["annotations"])
    try:
        text = paths.read_bytes(folder / JUDGEMENT).decode("utf-8-sig")
    except FileNotFoundError:
        text = ""
    except UnicodeError:
        raise MetaphorError(f"{folder}/{JUDGEMENT} is not UTF-8. Save it as that.") from None
    return {"judgement": text, "decisions": read_changes(folder)}
