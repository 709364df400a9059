"""The web application, and the one place where errors become answers."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hinkit.errors import HinkitError, InputError, NotFoundError
from hinkit.models.fitting import model_class
from hinkit.models.table import DEFAULT_MODEL
from hinkit.runtime.parallel import thread_limit
from hinkit.web import api_page, endpoints, limits, node_pages, pages, sign_in, translation_page
from hinkit.web.guard import STATIC, Guard, Keys, route_of
from hinkit.web.live import Live
from hinkit.web.queues import Queue
from hinkit.web.rendering import for_workspace, render

MIN_TOKEN_LENGTH = 8

_SCHEMA_URL = "/openapi.json"


def create_app(
    workspace: str | Path | None = None,
    *,
    model: str = DEFAULT_MODEL,
    token: str | None = None,
    prefix: str = "",
) -> FastAPI:
    """The explorer and the API as an ASGI application, ready to answer.

    Args:
        workspace: Its folder. By default `HINKIT_WORKSPACE`, and else `./hinkit-workspace`.
        model: The recommender to serve, by name or as `module:Class`.
        token: The secret that requests must send. Without one, they must be addressed to loopback.
        prefix: The path that it is under, as "/recs". Requests may come with it or without.
    """
    model_class(model)
    keys = None if token is None else Keys(_checked(token))
    prefix = checked_prefix(prefix)
    live = Live(workspace, model)
    live.refresh()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # On products this small, BLAS's other threads only spin, and take a core from requests.
        with live.watching(), thread_limit():
            yield

    app = FastAPI(
        title="hinkit",
        summary="Recommendations on a typed graph, with reasons. Every endpoint only reads.",
        version=version("hinkit"),
        openapi_url=_SCHEMA_URL,
        # These two pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.live, app.state.keys = live, keys
    app.state.quick = Queue(live, limits.MAX_WAITING_QUICK)
    app.state.slow = Queue(live, limits.MAX_WAITING_SLOW)
    app.include_router(endpoints.router)
    for module in (pages, node_pages, translation_page, api_page, *([sign_in] if keys else [])):
        app.include_router(module.router, include_in_schema=False)
    app.mount(STATIC.rstrip("/"), StaticFiles(packages=[("hinkit.web", "static")]))
    of_requests = RequestValidationError, HTTPException, ClientDisconnect
    for kind in (HinkitError, OSError, MemoryError, *of_requests):
        app.add_exception_handler(kind, _on_error)
    app.add_middleware(Guard, keys=keys, prefix=prefix, refuse=_refuse)
    return app


def checked_prefix(prefix: str) -> str:
    """With a slash before it and none after, or empty."""
    path = f"/{prefix.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", path, re.ASCII):
        raise InputError(
            f"The prefix {prefix!r} is no plain path. Use letters, digits, dashes and slashes, as "
            "in /shop/recs."
        )
    return path


def _checked(token: str) -> str:
    if len(token) < MIN_TOKEN_LENGTH or not all("!" <= letter <= "~" for letter in token):
        raise InputError(
            f"The token must have {MIN_TOKEN_LENGTH} or more ASCII characters, and no space. "
            "`openssl rand -hex 16` makes a good one."
        )
    return token


async def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        refusal = _refuse(request, error.status_code, error.detail)
        refusal.headers.update(error.headers or {})
        return refusal
    if isinstance(error, RequestValidationError):
        return _refuse(request, 422, " ".join(map(_complaint, error.errors()[:3])))
    # What is not the request's fault is the workspace's, and its owner can mend it.
    status = (
        404 if isinstance(error, NotFoundError) else 422 if isinstance(error, InputError) else 409
    )
    return _refuse(request, status, str(error) or "Out of memory.")


def _complaint(error: Any) -> str:
    if len(error["loc"]) < 2 or error["type"] == "json_invalid":
        return "The body must be a JSON object, sent with `Content-Type: application/json`."
    name = str(error["loc"][1])[:40]
    if error["type"] == "extra_forbidden":
        return f"There is no parameter {name!r}. /docs lists them."
    if error["type"] == "missing":
        return f"The parameter {name!r} is missing."
    value = f" is {error['input'][:40]!r}" if isinstance(error["input"], str) else ""
    return f"The parameter {name!r}{value}: {error['msg'].removeprefix('Value error, ')}."


def _refuse(request: Request, status: int, message: str) -> Response:
    route = route_of(request.scope)
    if route.startswith("/api/") or route == _SCHEMA_URL:
        return JSONResponse({"detail": for_workspace(message, request.app.state.live)}, status)
    if status == 401:
        return sign_in.form(request)
    # A page that says which command to run is doing its job.
    return render(request, "problem", 200 if status == 409 else status, message=message)
