"""Runs each measurement in a fresh process, on one core of its own."""

import multiprocessing
import os
import queue
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor


def _pin(core):
    os.sched_setaffinity(0, {core})
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    warnings.simplefilter("ignore")


def measure(tasks):
    """Each task's result. A task is a function and its arguments."""
    free = queue.SimpleQueue()
    for core in os.sched_getaffinity(0):
        free.put(core)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    def run(task):
        core = free.get()
        try:
            with ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), _pin, (core,)
            ) as pool:
                return pool.submit(*task).result()
        finally:
            free.put(core)

    with ThreadPoolExecutor(free.qsize()) as threads:
        return list(threads.map(run, tasks))
