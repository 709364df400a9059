"""Who may ask, and the headers of every answer.

Without a token the server is on loopback, and checks the Host header against a web page whose own
name has been pointed at this machine. With one, every request must show it.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SIGN_IN = "/sign-in"
STATIC = "/static/"

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Keys:
    """A browser sends its cookies to every port of a host, so the cookie is not the token."""

    token: str = field(repr=False)
    cookie: str = field(default_factory=lambda: f"hinkit-{secrets.token_hex(4)}")
    session: str = field(default_factory=secrets.token_urlsafe, repr=False)

    def is_token(self, text: str) -> bool:
        return _same(text.strip(), self.token)

    def admit(self, request: Request) -> bool:
        scheme, _, shown = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer" and self.is_token(shown)
        return is_bearer or _same(request.cookies.get(self.cookie, ""), self.session)


@dataclass
class Guard:
    app: ASGIApp
    keys: Keys | None
    refuse: Callable[[Request, int, str], Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        if self.keys is None:
            # Another ASGI server may listen on any address, where anyone can forge the header.
            address, port = request.scope.get("server") or ("", None)
            is_local = port is None or is_loopback(address)
            if is_local and is_loopback(_host_name(request.headers.get("host", ""))):
                return None
            message = "This server answers only as localhost. For another name, give it a token."
            return Response(message, 403, media_type="text/plain")
        path = request.scope["path"]
        if path == SIGN_IN or path.startswith(STATIC) or self.keys.admit(request):
            return None
        message = "Send the server's token in the header `Authorization: Bearer TOKEN`."
        refusal = self.refuse(request, 401, message)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _same(shown: str, secret: str) -> bool:
    return secrets.compare_digest(shown.encode(), secret.encode())
