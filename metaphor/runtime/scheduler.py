"""Where Dask's blocks run: on local threads, or on a scheduler that the settings name."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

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
        try:
            yield
        except (KilledWorker, FutureCancelledError) as error:
            raise UnavailableError(f"{name} lost the job: {error}") from None
