"""A second process, so that large work can use a second core.

It is a plain subprocess. multiprocessing would import the caller's script again in it, and a
script with no `__main__` guard would then start a second sweep.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Any, Generic, TypeVar

A = TypeVar("A")
T = TypeVar("T")

BATCH = 512 << 10
"""Bytes of text that either process takes at a time."""
BATCHES_ALONE = 4
"""Starting a process takes longer than doing so many."""
_PER_ITEM = 500
"""An item costs about as much as so many bytes."""
_GIVEN_AT_ONCE = 2
_MOST_AHEAD = 16


class WorkerStopped(Exception):
    """The process could not start, or was killed."""


class Worker(Generic[T]):
    """A process with one job. It starts at the first call, and a thread waits for it."""

    def __init__(self, job: Callable[..., T]) -> None:
        self._job = pickle.dumps(job)
        self._thread = ThreadPoolExecutor(1, "sitesweep-worker")
        self._process: subprocess.Popen[bytes] | None = None

    def submit(self, *arguments: object) -> Future[T]:
        return self._thread.submit(self._ask, arguments)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if process := self._process:
            process.kill()
        self._thread.shutdown()
        self._stop()

    def _ask(self, arguments: tuple[object, ...]) -> Any:
        opening = b"" if self._process else self._job
        try:
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            process.stdin.writelines((opening, pickle.dumps(arguments)))
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._stop()
            raise WorkerStopped from None
        if isinstance(result, Exception):
            raise result
        return result

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def shared_map(
    job: Callable[[A], T], items: Iterable[A], size: Callable[[A], int]
) -> Generator[T, None, None]:
    """As `map`, but a Worker takes a share of large work. `job` must change nothing.

    `size` is an item's text in bytes. If the Worker stops, its share is done here.
    """
    do = partial(_each, job)
    worker: Worker[list[T]] | None = None
    ahead: deque[tuple[list[A], Future[list[T]]]] = deque()

    def oldest() -> list[T]:
        batch, future = ahead.popleft()
        try:
            return future.result()
        except WorkerStopped:
            return do(batch)

    with ExitStack() as started:
        for number, batch in enumerate(_batches(items, size)):
            if number == BATCHES_ALONE:
                worker = started.enter_context(closing(Worker(do)))
            if worker and sum(not future.done() for _, future in ahead) < _GIVEN_AT_ONCE:
                ahead.append((batch, worker.submit(batch)))
            else:
                ahead.append(([], Future()))
                ahead[-1][1].set_result(do(batch))
            while ahead and (ahead[0][1].done() or len(ahead) > _MOST_AHEAD):
                yield from oldest()
        while ahead:
            yield from oldest()


def _each(job: Callable[[A], T], batch: list[A]) -> list[T]:
    return list(map(job, batch))


def _batches(items: Iterable[A], size: Callable[[A], int]) -> Iterator[list[A]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item) + _PER_ITEM
        if total >= BATCH:
            yield batch
            batch, total = [], 0
    yield batch


def _start() -> "subprocess.Popen[bytes]":
    # It needs no password. `-P` keeps it from importing a file of the current folder.
    env = {name: value for name, value in os.environ.items() if not name.startswith("SITESWEEP_")}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The first process decides when to stop.
    with suppress(EOFError):
        job = pickle.load(sys.stdin.buffer)
        while True:
            arguments = pickle.load(sys.stdin.buffer)
            try:
                result = job(*arguments)
            except Exception as error:
                result = error
            sys.stdout.buffer.write(pickle.dumps(result))
            sys.stdout.buffer.flush()
            del arguments, result


if __name__ == "__main__":
    _serve()
