"""SRT and WebVTT subtitles as running text: a sentence may go on over several cues."""

import re
from collections.abc import Iterator

from metaphor.corpus.raw.records import RawOptions, Record, whole_text
from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError

_NOT_SPEECH = re.compile(r"\[[^\[\]]*\]|^\([^()]*\)$|[♪♫]|^\s*(?:[-–—]|>>)\s*")
_CONTINUED = re.compile(r"(?:\.\.\.|…)\n(?:\.\.\.|…)")


def read_subtitles(source: Source, _: RawOptions) -> Iterator[Record]:
    import webvtt

    content = whole_text(source).lstrip()
    try:
        cues = webvtt.from_string(content, format="vtt" if content.startswith("WEBVTT") else "srt")
    except webvtt.WebVTTError as error:
        raise MetaphorError(f"{source.name} is not readable as subtitles: {error}") from None
    turns: list[tuple[str | None, list[str]]] = []
    shown = ""
    for cue in cues.captions:
        if not turns or turns[-1][0] != cue.voice:
            turns.append((cue.voice, []))
        lines = [_NOT_SPEECH.sub("", line).strip() for line in cue.text.split("\n")]
        if lines := [line for line in lines if line]:
            # Automatic captions scroll: each cue begins with the last line of the one before.
            turns[-1][1].extend(lines[lines[0] == shown :])
            shown = lines[-1]
    yield Record("", turns=[(who, _CONTINUED.sub(" ", "\n".join(said))) for who, said in turns])
    for issue in cues.parse_issues:
        if re.search(r"[^\W\d]", "".join(issue.lines)):
            yield Record("", line=issue.line, skipped="these lines are no subtitle")
