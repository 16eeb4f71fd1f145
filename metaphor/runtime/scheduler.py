"""Where Dask's blocks run: on local threads, or on a scheduler that the settings name."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from metaphor.errors import MetaphorError, UnavailableError
from metaphor.store.paths import shown


@contextmanager
def dask_scheduler(address: str | None, patience: float) -> Iterator[None]:
    if not address:
        yield
        return
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    name = f"The Dask scheduler at {shown(address)}"
    try:
        client = Client(address, timeout=patience)
    except ValueError:
        raise MetaphorError(f"{name} is no address. Write it as tcp://HOST:8786.") from None
    except OSError:
        raise UnavailableError(f"{name} does not answer. Check dask.scheduler.") from None
    with client, warnings.catch_warnings():
        # The index travels in the graph, where it outlives any worker, unlike scattered data.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, patience)
        except TimeoutError:
            raise UnavailableError(f"{name} has no workers.") from None
        # The scheduler unpacks the graph, so it imports what the workers do.
        for who, run in ("lacks", client.run_on_scheduler), ("has workers that lack", client.run):
            try:
                run(import_module, "metaphor.runtime.compiled")
            except ModuleNotFoundError as error:
                raise MetaphorError(
                    f"{name} {who} {error.name}. Install the package with its dependencies for "
                    "the scheduler and for every worker."
                ) from None
        try:
            yield
        except (KilledWorker, FutureCancelledError) as error:
            raise UnavailableError(f"{name} lost the job: {error}") from None
