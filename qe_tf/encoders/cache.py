"""States kept on disk, so that long work resumes and public text is encoded only once.

States reveal their text, so nothing is stored outside a `scope`.
"""

import contextlib
import contextvars
import dataclasses
import io
import logging
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import filelock
import numpy as np

from qe_tf.core import files, fingerprints
from qe_tf.core.errors import QEError

Item = TypeVar("Item")
# Items computed at a time: all that is in memory, and all that an interruption loses.
_CHUNK = 512
_SECONDS_BETWEEN_REPORTS = 30
_SECONDS_TO_WAIT_FOR_A_WRITER = 600
_log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Scope:
    """One run's use of the cache.

    Attributes:
        keep: Whether its states go to the lasting store.
        run: Names its own stores.
        claimed: The temporary stores that it will remove, with the locks that keep others off them.
        guard: Lets its threads claim one at a time.
    """

    keep: bool
    run: str = dataclasses.field(default_factory=lambda: uuid.uuid4().hex)
    claimed: dict[Path, filelock.BaseFileLock] = dataclasses.field(default_factory=dict)
    guard: threading.Lock = dataclasses.field(default_factory=threading.Lock)

    def stores(self, model: str, keys: Sequence[str]) -> list[Path]:
        """The stores to look `keys` up in. New states go to the first."""
        lasting = folder() / f"{model}.sqlite"
        if self.keep:
            return [lasting]
        own = folder() / f"{model}.{self.run}.unfinished"
        with self.guard:
            self._claim(own)
            for left in set(folder().glob(f"{model}.*.unfinished")) - set(self.claimed):
                # A store whose lock is free was left by an interrupted run, perhaps of this text.
                if self._claim(left) and not _holds_any(left, keys):
                    self.claimed.pop(left).release()
            resumed = [path for path in self.claimed if path != own and path.name.startswith(model)]
        return [own, *resumed, *([lasting] if lasting.exists() else [])]

    def turn(self, keys: Sequence[str]) -> contextlib.AbstractContextManager[object]:
        """Held over each chunk, so that parallel runs on one public data set share the work."""
        if not self.keep:
            return contextlib.nullcontext()
        return _lock(folder() / fingerprints.of_value(keys))

    def _claim(self, store: Path) -> bool:
        if store not in self.claimed:
            lock = _lock(store)
            with contextlib.suppress(filelock.Timeout):
                lock.acquire(blocking=False)
                self.claimed[store] = lock
        return store in self.claimed

    def close(self, finished: bool) -> None:
        """Lets go of the temporary stores, and removes them if the run finished."""
        for store, lock in self.claimed.items():
            if finished:
                store.unlink(missing_ok=True)
            lock.release()
            if store.exists():
                _log.warning("%s reveals your text, and stays until a rerun finishes.", store)
            else:
                Path(lock.lock_file).unlink(missing_ok=True)


_scope: contextvars.ContextVar[_Scope | None] = contextvars.ContextVar("scope", default=None)


@contextlib.contextmanager
def scope(keep: bool) -> Iterator[None]:
    """Stores the states that the block computes. Inside another scope, it changes nothing.

    Args:
        keep: Whether they outlast the block, which suits public data. If not, they are removed when
            it ends normally. After an interruption they stay, for a rerun to use and then remove.
    """
    if _scope.get() is not None:
        yield
        return
    opened, finished = _Scope(keep), False
    token = _scope.set(opened)
    try:
        yield
        finished = True
    finally:
        _scope.reset(token)
        opened.close(finished)


def folder() -> Path:
    """The folder of stored states, which only its owner can open."""
    path = files.cache_folder() / "states"
    files.make_private_folder(path)
    return path


def states(
    model: object, items: Sequence[Item], compute: Callable[[list[Item]], Sequence[np.ndarray]]
) -> Iterator[np.ndarray]:
    """Each item's array, in order: from the cache if a scope is open and it is there.

    Args:
        model: All that the arrays depend on besides the items, as a value that JSON holds.
        items: Hashable values that JSON holds.
        compute: Gives an array for each of some distinct items.
    """
    opened = _scope.get()  # Now, since the caller may read the result elsewhere.
    if opened is None:
        return in_chunks(items, compute)
    keys = {item: fingerprints.of_value(item) for item in items}
    stores = opened.stores(fingerprints.of_value(model), list(keys.values()))
    turn = opened.turn(list(keys.values()))

    def stored_or_computed(chunk: list[Item]) -> list[np.ndarray]:
        found: dict[str, np.ndarray] = {}
        with turn:
            for store in stores:
                found |= _read(store, [keys[item] for item in chunk if keys[item] not in found])
            if due := [item for item in chunk if keys[item] not in found]:
                computed = dict(zip((keys[item] for item in due), compute(due), strict=True))
                _write(stores[0], computed)
                found |= computed
        return [found[keys[item]] for item in chunk]

    return in_chunks(items, stored_or_computed)


def in_chunks(
    items: Sequence[Item], compute: Callable[[list[Item]], Sequence[np.ndarray]]
) -> Iterator[np.ndarray]:
    """As `states`, without the cache. A long run reports its progress."""
    reported_at, reported = time.monotonic(), 0
    for start in range(0, len(items), _CHUNK):
        if (seconds := time.monotonic() - reported_at) > _SECONDS_BETWEEN_REPORTS:
            minutes = seconds / (start - reported) * (len(items) - start) / 60
            _log.info("Encoded %d of %d segments; about %.0f min left.", start, len(items), minutes)
            reported_at, reported = time.monotonic(), start
        chunk = items[start : start + _CHUNK]
        distinct = list(dict.fromkeys(chunk))
        found = dict(zip(distinct, compute(distinct), strict=True))
        yield from (found[item] for item in chunk)


def _lock(path: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(f"{path}.lock", mode=files.PRIVATE_FILE, thread_local=False)


@contextlib.contextmanager
def _opened(store: Path) -> Iterator[sqlite3.Connection]:
    """One transaction on a store, which is created if need be."""
    try:
        if not store.exists():
            store.touch(mode=files.PRIVATE_FILE)
        connection = sqlite3.connect(store, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER)
        with contextlib.closing(connection), connection:
            connection.execute("create table if not exists states (key text primary key, array)")
            yield connection
    except sqlite3.Error as error:
        raise QEError(
            f"the cache of encoder states failed ({error}); free some disk, or delete {store}"
        ) from error


def _holds_any(store: Path, keys: Sequence[str]) -> bool:
    with _opened(store) as connection:
        held = {key for (key,) in connection.execute("select key from states")}
    return not held or not held.isdisjoint(keys)  # An empty store is anyone's to clear away.


def _read(store: Path, keys: Sequence[str]) -> dict[str, np.ndarray]:
    query = f"select key, array from states where key in ({','.join('?' * len(keys))})"
    with _opened(store) as connection:
        return {key: np.load(io.BytesIO(blob)) for key, blob in connection.execute(query, keys)}


def _write(store: Path, arrays: dict[str, np.ndarray]) -> None:
    with _opened(store) as connection:
        for key, array in arrays.items():
            np.save(blob := io.BytesIO(), array)
            connection.execute(
                "insert or replace into states values (?, ?)", (key, blob.getvalue())
            )
