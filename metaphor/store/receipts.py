"""Receipts: a task writes its files, then a receipt that names them.

Only work with a whole receipt counts as finished, so a rerun after a kill keeps it and
ignores the rest.
"""

import json
from typing import Any

from metaphor.store import paths

Receipt = dict[str, Any]

FOLDER = ".receipts"


def write_receipt(folder: str, name: str, files: list[str], **facts: Any) -> Receipt:
    receipt = {"name": name, "files": files, **facts}
    paths.write_bytes(f"{folder}/{receipt_path(receipt)}", json.dumps(receipt).encode())
    return receipt


def receipt_path(receipt: Receipt) -> str:
    return f"{FOLDER}/{receipt['name']}.json"


def read_receipts(folder: str) -> list[Receipt]:
    """The whole receipts in a folder whose files are all still there."""
    present = set(paths.names_in(folder))
    urls = [f"{folder}/{FOLDER}/{name}" for name in paths.names_in(f"{folder}/{FOLDER}")]
    receipts = paths.map_files(read_json, urls, folder)
    return [receipt for receipt in receipts if receipt and present.issuperset(receipt["files"])]


def write_json(url: str, content: dict[str, Any]) -> None:
    paths.write_bytes(url, json.dumps(content, indent=1).encode())


def read_json(url: str) -> dict[str, Any] | None:
    """The object in a file, or None if its writer has not finished or never will."""
    try:
        content = json.loads(paths.read_bytes(url))
    except (FileNotFoundError, ValueError):
        return None
    return content if isinstance(content, dict) else None
