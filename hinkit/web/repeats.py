"""Readying the served model for repeats, when a request first needs it."""

from fastapi import Request

from hinkit.web.queues import answer
from hinkit.web.snapshot import Snapshot


async def ready_for(request: Request, include_seen: bool) -> None:
    """In the slow queue, so that a fit holds up no other list."""
    # The workspace may change during the fit.
    while include_seen and not request.app.state.live.snapshot().ranks_repeats:
        await answer(request, Snapshot.ready_repeats, slow=True)
