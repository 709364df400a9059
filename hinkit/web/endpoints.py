"""The HTTP API. Each endpoint is one call of the Python API, and answers as its command does."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response, Security
from fastapi.security import HTTPBearer

from hinkit.api import auditing, explaining, querying, recommending, related
from hinkit.api.lists import Answer
from hinkit.api.project import NotReadyError
from hinkit.audit.results import Audit
from hinkit.errors import InputError, choices
from hinkit.explain.records import Explanation, Recommendation
from hinkit.translation.results import Translation
from hinkit.translation.table import TRANSLATORS
from hinkit.web import limits, parameters
from hinkit.web.answers import Health, Problem, Reported, Walks, as_json
from hinkit.web.limits import bounded_path
from hinkit.web.live import Live
from hinkit.web.queues import answer
from hinkit.web.repeats import ready_for
from hinkit.web.snapshot import Snapshot

_Handler = Callable[[Request, Any], Awaitable[Reported[Any]]]

# With more reasons than this in all, a request counts as slow.
_QUICK_REASONS = 300
_REFUSALS = {
    401: "The token is missing or wrong.",
    404: "A `user` or an `item` is unknown.",
    409: "The workspace lacks something. The message names the command to run.",
    422: "A parameter is wrong.",
    429: "Too many requests are waiting.",
}
router = APIRouter(
    prefix="/api",
    # This only describes the token. The guard checks it.
    dependencies=[Security(HTTPBearer(auto_error=False, description="If the server has a token."))],
    responses={code: {"model": Problem, "description": why} for code, why in _REFUSALS.items()},
    generate_unique_id_function=lambda route: route.name,
)


def _get_and_post(taken: Any, result: Any) -> Callable[[_Handler], _Handler]:
    """For an endpoint that takes lists of ids, which can be too long for an address."""

    def add(handler: _Handler) -> _Handler:
        async def get(request: Request) -> Response:
            reported = await handler(request, taken.from_query(request.query_params))
            return as_json(reported.result, reported.headers())

        async def post(request: Request, asked: taken) -> Response:
            if request.scope["query_string"]:
                raise InputError("A POST takes every parameter in its body, and none after `?`.")
            return as_json(await handler(request, asked))

        name, words = handler.__name__, handler.__doc__
        router.get(
            f"/{name}",
            name=name,
            description=words,
            response_model=result,
            openapi_extra={"parameters": taken.in_openapi()},
        )(get)
        router.post(
            f"/{name}",
            name=f"post_{name}",
            description=words,
            response_model=Reported[result],
            responses={413: {"model": Problem, "description": "The body is too large."}},
        )(post)
        return handler

    return add


def _reported(records: Answer) -> Reported[list[Recommendation]]:
    return Reported(records, records.unknown, records.newcomers)


@_get_and_post(parameters.Recommend, list[Recommendation])
async def recommend(request: Request, asked: parameters.Recommend) -> Reported[Any]:
    """The best items for a user, for a visit or for both, each with its reasons."""
    await ready_for(request, asked.include_seen and not asked.path)
    options = asked.rules()
    users = ",".join(asked.user).count(",") + 1
    is_slow = asked.is_unusual or users > 1 or asked.top * asked.reasons > _QUICK_REASONS
    if asked.user and not (asked.items or is_slow):
        return _reported(await request.app.state.quick.recommend(asked.user[0], options))

    def work(snapshot: Snapshot) -> Answer:
        scoring = asked.scoring(snapshot)
        return recommending.recommend(snapshot.project, asked.user or None, **scoring, **options)

    return _reported(await answer(request, work, slow=is_slow))


@_get_and_post(parameters.Explain, Explanation)
async def explain(request: Request, asked: parameters.Explain) -> Reported[Any]:
    """What counts for and against any item, and why the list lacks it, if it does."""
    await ready_for(request, asked.include_seen and not asked.path)

    def work(snapshot: Snapshot) -> Reported[Explanation]:
        options = asked.rules() | asked.scoring(snapshot)
        record = explaining.explain(snapshot.project, asked.user, asked.item, **options)
        return Reported(record, record.unknown, record.newcomers)

    return await answer(request, work, slow=asked.is_unusual)


@_get_and_post(parameters.Similar, list[Recommendation])
async def similar(request: Request, asked: parameters.Similar) -> Reported[Any]:
    """The items that are like an item, or that share its baskets, each with its reasons."""

    def work(snapshot: Snapshot) -> Answer:
        return related.similar(
            snapshot.project,
            asked.item,
            together=asked.together,
            **asked.rules(),
        )

    return _reported(await answer(request, work, slow=asked.top * asked.reasons > _QUICK_REASONS))


@router.get("/audience", response_model=list[Recommendation])
async def audience(request: Request, asked: Annotated[parameters.Audience, Query()]) -> Response:
    """The users who are likeliest to choose an item next, by `blend`, each with the reasons."""
    await ready_for(request, asked.include_seen)

    def work(snapshot: Snapshot) -> Response:
        return as_json(related.audience(snapshot.project, **asked.model_dump()))

    return await answer(request, work, slow=True)


@router.get("/translate", response_model=list[Translation])
async def translate(request: Request, asked: Annotated[parameters.Translate, Query()]) -> Response:
    """Short meta-paths for a long one, those that find most of its top 10 first."""
    # Any other name would be a module to import.
    if asked.model not in TRANSLATORS:
        raise InputError(f"Unknown translator {asked.model!r}. {choices(asked.model, TRANSLATORS)}")

    def work(snapshot: Snapshot) -> Response:
        for text in asked.path:
            bounded_path(text, snapshot.network.schema)
        return as_json(snapshot.translate(tuple(asked.path), **asked.model_dump(exclude={"path"})))

    return await answer(request, work, slow=True)


@router.get("/paths", response_model=Walks, response_model_exclude_none=True)
async def paths(request: Request, asked: Annotated[parameters.Paths, Query()]) -> dict[str, Any]:
    """A user's walks along a meta-path: their count for each item, or those to one `item`."""

    def work(snapshot: Snapshot) -> dict[str, Any]:
        bounded_path(asked.path, snapshot.network.schema)
        top = asked.top or (None if asked.item else limits.MAX_COUNTS)
        found = querying.paths(
            snapshot.project, **asked.model_dump(exclude={"top"}), top=top, engine="matrix"
        )
        counts = None if found.counts is None else found.counts.to_dict("records")
        return vars(found) | {"counts": counts}

    return await answer(request, work, slow=True)


@router.get("/audit", response_model=Audit)
async def audit(request: Request, asked: Annotated[parameters.Audit, Query()]) -> Response:
    """Which readable meta-paths reproduce a model's lists, as `audit` last found."""

    def work(snapshot: Snapshot) -> Response:
        audits = auditing.last_audits(snapshot.project)
        for one in audits:
            if asked.model in (None, one.subject):
                return as_json(one)
        others = f" Those audited are {', '.join(one.subject for one in audits)}." * bool(audits)
        raise NotReadyError(f"This network lacks that audit. Run `hinkit audit MODEL`.{others}")

    return await answer(request, work)


@router.get("/health")
async def health(request: Request) -> Health:
    """What is being served, and whether a newer state is on its way."""
    live: Live = request.app.state.live
    snapshot, problem = live.current, live.problem
    status: Any = "updating" if live.is_updating else "problem" if problem else "ok"
    if snapshot is None:
        return Health("empty" if status == "ok" else status, live.model, None, None, problem)
    return Health(status, live.model, snapshot.network.fingerprint, snapshot.record.source, problem)
