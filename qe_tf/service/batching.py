"""Joins requests that arrive together into one call, since each call has a fixed cost."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# At this many, the fixed cost is about a twentieth of a call.
MAX_BATCH = 256
# A batch waits for the last one's clients no longer than that one took, or than this, in seconds.
_MAX_WAIT = 0.02


class _Job(NamedTuple):
    key: Hashable
    items: list
    done: asyncio.Future


class Batcher(Generic[Item, Result]):
    """Calls `work(key, items)` on a thread of its own, for one result an item."""

    def __init__(self, work: Callable[..., list[Result]]) -> None:
        self._work = work
        self._waiting: list[_Job] = []
        self._expected = 0
        self._all_here = asyncio.Event()
        self._thread = ThreadPoolExecutor(1)
        self._task: asyncio.Task | None = None

    async def submit(self, key: Hashable, items: list[Item]) -> list[Result]:
        """The results of up to `MAX_BATCH` items. Only those with equal keys share a call."""
        job = _Job(key, items, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if len(self._waiting) >= self._expected:
            self._all_here.set()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await job.done

    async def _drain(self) -> None:
        while self._waiting:
            batch, start = self._next_batch(), time.monotonic()
            await self._run(batch)
            # Those just answered are likely to ask again. Without this pause, clients would settle
            # into two groups that take turns, at twice the fixed cost. A lone one never waits.
            self._expected = len(batch) + len(self._waiting)
            self._all_here.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(time.monotonic() - start, _MAX_WAIT)):
                    await self._all_here.wait()

    def _next_batch(self) -> list[_Job]:
        """The oldest job, with those that can share its call."""
        key, room = self._waiting[0].key, MAX_BATCH
        batch: list[_Job] = []
        rest: list[_Job] = []
        for job in self._waiting:
            joins = not batch or (job.key == key and len(job.items) <= room)
            room -= len(job.items) if joins else 0
            (batch if joins else rest).append(job)
        self._waiting = rest
        return batch

    async def _run(self, batch: list[_Job]) -> None:
        items = [item for job in batch for item in job.items]
        loop = asyncio.get_running_loop()
        try:
            results = await loop.run_in_executor(self._thread, self._work, batch[0].key, items)
        except Exception as error:
            if len(batch) > 1:  # Find whose fault it is, so that the others are answered.
                await self._run(batch[: len(batch) // 2])
                await self._run(batch[len(batch) // 2 :])
            elif not batch[0].done.cancelled():
                batch[0].done.set_exception(error)
            return
        for job in batch:
            own, results = results[: len(job.items)], results[len(job.items) :]
            if not job.done.cancelled():
                job.done.set_result(own)
