"""Frozen concepts: new text is counted under a snapshot's nouns, concepts and mappings."""

from collections.abc import Callable

from metaphor.errors import MetaphorError
from metaphor.pipeline.migration import upgraded
from metaphor.pipeline.update import Update
from metaphor.settings import Settings
from metaphor.similarity.stage import recount_profiles
from metaphor.store import snapshots
from metaphor.store.folder import RunFolder
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

_VERSION = 1
_KEPT = ("concepts", "vectors", "targets")
_DECIDING = ("lang", "seed", "spelling", "nouns", "similarity", "concepts", "mappings")


def freeze(run: StoredRun, name: str) -> None:
    """Freeze at a snapshot, which is first made of the current result if the name is new."""
    if name in snapshots.snapshot_names(run.folder):
        run = StoredRun(run.folder, snapshots.read_snapshot(run.folder, name))
    run.urls("mappings")
    snapshots.save_snapshot(run.folder, run.manifest, name)
    snapshots.set_frozen(run.folder, name)


def frozen_run(
    folder: RunFolder, settings: dict[str, object], say: Callable[[str], None]
) -> StoredRun | None:
    """The snapshot that the folder is frozen at, if any. `settings` are as a manifest has them."""
    if not (name := snapshots.frozen_at(folder)):
        return None
    run = upgraded(StoredRun(folder, snapshots.read_snapshot(folder, name)), say)
    theirs = Settings.model_validate(run.settings).model_dump(mode="json")
    if differing := [key for key in _DECIDING if settings[key] != theirs[key]]:
        raise MetaphorError(
            f"The concepts of {folder} are frozen at the snapshot '{name}', which had other "
            f"settings under: {', '.join(differing)}. Give the same ones, or let the concepts "
            f"change with: metaphor unfreeze {folder}"
        )
    return run


def keep_concepts(
    update: Update, counts: Stage, settings: Settings, frozen: StoredRun, balance: StoredRun | None
) -> None:
    """The snapshot's nouns, features, concepts and targets, with the corpus's own counts."""
    stages = frozen.manifest["stages"]
    update.manifest["frozen_at"] = frozen.manifest["snapshot"]
    if lost := update.folder.missing(
        file for name in ("similarity", *_KEPT, "mappings") for file in stages[name]["files"]
    ):
        raise MetaphorError(f"The frozen snapshot has lost its file {update.folder}/{min(lost)}.")

    def build_profiles(stage: Stage) -> None:
        recount_profiles(stage, update.so_far, settings, frozen, balance)
        stage.add("similarity", frozen.tables["similarity"][0])

    if counts.key == stages["extract"]["key"]:
        update.keep("similarity", frozen)
    else:
        balance_key = balance and balance.manifest["stages"]["extract"]["key"]
        key = _VERSION, stages["similarity"]["key"], counts.key, balance_key
        update.stage("similarity", key, build_profiles)
    for name in _KEPT:
        update.keep(name, frozen)
