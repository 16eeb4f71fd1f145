"""Frozen concepts: new text is counted under a snapshot's nouns, concepts and mappings."""

from metaphor.counting.stored import Corpus
from metaphor.errors import MetaphorError
from metaphor.mappings.profiles import Profiles
from metaphor.mappings.recounting import recount_mappings
from metaphor.pipeline.update import Update
from metaphor.settings import Settings
from metaphor.similarity.stage import recount_profiles
from metaphor.store import snapshots
from metaphor.store.folder import RunFolder
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

_VERSION = 1
_DECIDING = ("lang", "seed", "spelling", "nouns", "similarity", "concepts", "mappings")


def freeze(run: StoredRun, name: str) -> None:
    """Freeze at a snapshot, which is first made of the current result if the name is new."""
    if name in snapshots.snapshot_names(run.folder):
        run = StoredRun(run.folder, snapshots.read_snapshot(run.folder, name))
    run.urls("mappings")
    snapshots.save_snapshot(run.folder, run.manifest, name)
    snapshots.set_frozen(run.folder, name)


def frozen_run(folder: RunFolder, settings: dict[str, object]) -> StoredRun | None:
    """The snapshot that the folder is frozen at, if any. `settings` are as a manifest has them."""
    if not (name := snapshots.frozen_at(folder)):
        return None
    run = StoredRun(folder, snapshots.read_snapshot(folder, name))
    theirs = Settings.model_validate(run.settings).model_dump(mode="json")
    if differing := [key for key in _DECIDING if settings[key] != theirs[key]]:
        raise MetaphorError(
            f"The concepts of {folder} are frozen at the snapshot '{name}', which had other "
            f"settings under: {', '.join(differing)}. Give the same ones, or let the concepts "
            f"change with: metaphor unfreeze {folder}"
        )
    return run


def recount(
    update: Update, counts: Stage, settings: Settings, frozen: StoredRun, balance: StoredRun | None
) -> None:
    stages = frozen.manifest["stages"]
    update.manifest["frozen_at"] = frozen.manifest["snapshot"]
    if lost := update.folder.missing(
        file for name in ("similarity", "concepts", "vectors") for file in stages[name]["files"]
    ):
        raise MetaphorError(f"The frozen snapshot has lost its file {update.folder}/{min(lost)}.")
    if counts.key == stages["extract"]["key"]:
        for name in "similarity", "concepts", "vectors", "mappings":
            update.keep(name, frozen)
        return

    def build_profiles(stage: Stage) -> None:
        recount_profiles(stage, update.so_far, settings, frozen, balance)
        stage.add("similarity", frozen.tables["similarity"][0])

    def build_mappings(stage: Stage) -> None:
        run = update.so_far
        table = recount_mappings(Corpus(run), Profiles(run), frozen.read("mappings"))
        stage.write(update.folder, "mappings", table)
        stage.add("transfers", frozen.tables["transfers"][0])
        stage.counters = {"mappings": len(table)}

    balance_key = balance and balance.manifest["stages"]["extract"]["key"]
    key = _VERSION, stages["mappings"]["key"], counts.key, balance_key
    update.stage("similarity", key, build_profiles)
    update.keep("concepts", frozen)
    update.keep("vectors", frozen)
    update.stage("mappings", key, build_mappings)
