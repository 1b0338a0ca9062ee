"""Where jobs run: processes on this machine, or a Dask cluster."""

import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from multiprocessing.connection import Connection
from typing import Protocol

from qe_tf.core.errors import QEError, import_extra
from qe_tf.reproduction.experiments import work

# How long a cluster may be without workers, which may be starting or restarting.
_WORKER_WAIT_SECONDS = 60
# Python's 700 has it search TensorFlow's million objects for garbage, again and again.
_ALLOCATIONS_PER_COLLECTION = 50_000
_log = logging.getLogger(__name__)


class Workers(Protocol):
    """Whatever does jobs for the runner."""

    @property
    def capacity(self) -> int:
        """How many jobs to keep submitted."""

    def submit(self, job: work.Job) -> Future:
        """Starts a job. The future's result is a `work.Outcome`."""

    def check(self) -> None:
        """Raises QEError if no job will ever end."""

    def close(self) -> None:
        """Ends any jobs that are left."""


class LocalWorkers:
    """A pool to each process, so that one that dies takes only its own run with it."""

    def __init__(self, count: int) -> None:
        self.capacity = count
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._holder = self._context.Pipe(duplex=False)
        self._pools: dict[Future, ProcessPoolExecutor] = {}

    def submit(self, job: work.Job) -> Future:
        ended = next((future for future in self._pools if future.done()), None)
        pool = self._pools.pop(ended) if ended else None
        if not (ended and pool) or isinstance(ended.exception(), BrokenExecutor):
            pool = ProcessPoolExecutor(1, self._context, _start_worker, (self._lifeline,))
        future = pool.submit(work.execute, job)
        self._pools[future] = pool
        return future

    def check(self) -> None:
        """A process that dies fails its own job, so nothing waits for it."""

    def close(self) -> None:
        self._holder.close()
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)


def _start_worker(lifeline: Connection) -> None:
    """The worker ends the moment that its parent lets go of the lifeline, or dies."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class ClusterWorkers:
    """Dask reruns the job of a worker that dies. Each worker should have one thread."""

    def __init__(self, address: str) -> None:
        distributed = import_extra("distributed", "cluster")
        try:
            self._client = distributed.Client(address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise QEError(f"no Dask scheduler answers at {address}: {error}") from error
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        try:
            self.check()
        except QEError:
            self.close()
            raise

    @property
    def capacity(self) -> int:
        with self._connection():
            return len(self._client.nthreads()) + 1

    def submit(self, job: work.Job) -> Future:
        with self._connection():
            return self._executor.submit(work.execute, job)

    def check(self) -> None:
        with self._connection():
            if not self._client.nthreads():
                self._wait_for_workers()
            threads = self._client.nthreads().values()
        if any(count > 1 for count in threads):
            # GPflow's precision is global, so two fits cannot share a process.
            raise QEError("each Dask worker must have one thread; start them with --nthreads=1")

    def close(self) -> None:
        self._client.close()

    def _wait_for_workers(self) -> None:
        _log.warning("The Dask scheduler has no workers; waiting %d s.", _WORKER_WAIT_SECONDS)
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError as error:
            raise QEError(
                f"the Dask scheduler has no workers; start some with "
                f"`dask worker {self._address} --nthreads=1`"
            ) from error

    @contextlib.contextmanager
    def _connection(self) -> Iterator[None]:
        lost = QEError(
            f"the Dask scheduler at {self._address} has stopped. Finished runs are kept; start it "
            "again and repeat the command."
        )
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, RuntimeError, CancelledError) as error:
            raise lost from error
