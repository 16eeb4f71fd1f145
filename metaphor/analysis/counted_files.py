"""The parsed files that a run counted, for questions that need their trees again."""

from dataclasses import replace

from metaphor.corpus.inputs import InputFile, find_inputs
from metaphor.errors import MetaphorError
from metaphor.store.reader import StoredRun


def counted_files(run: StoredRun, names: set[str]) -> list[InputFile]:
    """`names` are as the table `origins` has them."""
    files, settings = [], run.settings
    for row in run.read("inputs").to_pylist():
        steps = row["file"].split("/")
        endings = ("/".join(steps[at:]) for at in range(len(steps)))
        if not (name := next(filter(names.__contains__, endings), None)):
            continue
        if not row["version"]:  # The run parsed it itself.
            (file,) = find_inputs([run.folder / f"parsed/{name}"], "utf-8").files
        else:
            options = {"layout": settings["input"]["layout"]}
            (file,) = find_inputs([row["file"]], settings["encoding"], **options).files
            if file.version != row["version"]:
                raise MetaphorError(
                    f"{row['file']} has changed since it was counted. Update the run, or give the "
                    "file to `tag` as new text."
                )
        files.append(replace(file, name=name))
    return files
