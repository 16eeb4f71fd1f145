"""A transcript with several speakers is counted as one document for each of them.

So `speaker` is a field like any other, and a rate has that speaker's own words below the line.
"""

SPEAKER, TRANSCRIPT = "speaker", "transcript"


def share_of(transcript: str, speaker: str | None, alone: bool) -> tuple[str, dict[str, str]]:
    """The id and the fields of one speaker's sentences, or of those that have no speaker."""
    if not speaker:
        return transcript, {} if alone else {TRANSCRIPT: transcript}
    name = transcript if alone else f"{transcript}#{speaker}"
    return name, {SPEAKER: speaker, TRANSCRIPT: transcript}
