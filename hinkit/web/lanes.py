"""The few threads in which requests do their work. Slow ones never hold up quick ones."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException, Request

from hinkit.api.snapshot import Snapshot

Result = TypeVar("Result")


class Lane:
    def __init__(self, threads: int, most_waiting: int) -> None:
        self._limiter = CapacityLimiter(threads)
        self._room = threads + most_waiting

    async def run(self, work: Callable[[], Result]) -> Result:
        if not self._room:
            message = "Too many requests are waiting. Try again in a moment."
            raise HTTPException(429, message, {"Retry-After": "1"})
        self._room -= 1
        try:
            return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=self._limiter)
        finally:
            self._room += 1


class Lanes:
    def __init__(self) -> None:
        # More threads would only queue for Python's lock.
        self.quick = Lane(threads=2, most_waiting=500)
        self.slow = Lane(threads=1, most_waiting=50)


async def answer(
    request: Request, work: Callable[[Snapshot], Result], *, slow: bool = False
) -> Result:
    """Do a request's work on one snapshot, whatever happens to the workspace meanwhile."""
    state = request.app.state
    lane: Lane = state.lanes.slow if slow else state.lanes.quick
    return await lane.run(lambda: work(state.live.snapshot()))
