"""The `metaphor` command. Each command reads its arguments, calls the API and prints."""

import io
import os
import sys

from metaphor.errors import MetaphorError, UnavailableError
from metaphor.runtime.startup import NoPandas, start_lightly
from metaphor.store.paths import shown

_QUESTIONS = {"targets", "sources", "examples", "concepts", "mappings", "table", "status"}
_QUESTIONS |= {"compare", "trends", "features", "report", "explore"}
_TRY_AGAIN = 75  # EX_TEMPFAIL


def main(*command: str) -> None:
    """`command` goes before the process's own arguments."""
    sys.argv[1:1] = command
    if _QUESTIONS.intersection(sys.argv[1:2]):
        sys.meta_path.insert(0, NoPandas())  # It would outlast a whole question.
    elif {"run", "parse", "extract"}.intersection(sys.argv[1:2]):
        start_lightly()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack the corpus's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    from metaphor.cli.app import app

    try:
        app(prog_name="metaphor")
    except UnavailableError as error:
        _fail(str(error), _TRY_AGAIN)
    except MetaphorError as error:
        _fail(str(error), 2)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)


def _fail(message: str, status: int) -> None:
    print(f"metaphor: {shown(message)}", file=sys.stderr)
    sys.exit(status)
