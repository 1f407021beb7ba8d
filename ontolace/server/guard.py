"""Decides who may ask the server, and how much, before any route sees a request."""

import asyncio
import base64
import hmac
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

#: The most bytes in a request's body, except for a match.
MAX_BODY = 2 << 20
#: A request is given up if nothing of its body comes for so many seconds.
STALL_SECONDS = 60
#: OpenRefine's page calls a reconciliation service from here.
OPENREFINE = ("http://127.0.0.1:3333", "http://localhost:3333")
_ASK_FOR_PASSWORD = {"WWW-Authenticate": 'Basic realm="Give the token as the password"'}
_LOCAL = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Access:
    """With a ``token``, every caller needs it. Pages from the ``origins`` may read, but start no match."""

    host: str = "127.0.0.1"
    token: str = ""
    origins: Collection[str] = ()
    max_upload: int = 200 << 20

    @property
    def reconciliation_root(self) -> str:
        """How OpenRefine's addresses begin. It stores them, so their token opens nothing but /reconcile."""
        return f"/token/{self.reconciliation_token}" * bool(self.token)

    @property
    def reconciliation_token(self) -> str:
        return hmac.new(self.token.encode(), b"reconcile", "sha256").hexdigest()[:32]

    def admits(self, token: str, path: str) -> bool:
        valid = [self.token, *[self.reconciliation_token] * path.startswith("/reconcile/")]
        is_valid = any(hmac.compare_digest(token.encode(), accepted.encode()) for accepted in valid)
        return is_valid or not self.token or path == "/health"


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, access = Headers(scope=scope), self._access
        # OpenRefine and MELT cannot send a header, so the token may begin the path.
        _, first, given, _ = (*scope["path"].split("/", 3), "", "", "")[:4]
        root = f"/token/{given}" if first == "token" else ""
        path, scope = scope["path"].removeprefix(root), {**scope, "root_path": root}
        # A link to a class holds no token, so the browser asks for it as a password.
        is_link = bool(re.fullmatch(r"/reconcile/[^/]+/preview", path))
        given = given if root else _token_in(headers, is_link)
        is_match = path.rstrip("/") == "/match"
        origins = () if is_match else (*access.origins, *OPENREFINE * path.startswith("/reconcile/"))
        limit = access.max_upload if is_match else MAX_BODY

        async def checked(scope: Scope, receive: Receive, send: Send) -> None:
            if refusal := self._refusal(headers, path, given, origins, is_match) or _too_large(
                headers, limit
            ):
                sent = {"Connection": "close"} | (_ASK_FOR_PASSWORD if is_link and refusal[0] == 401 else {})
                await JSONResponse({"detail": refusal[1]}, refusal[0], sent)(scope, receive, send)
            else:
                await self._app(scope, _limited(receive, limit), send)

        await CORSMiddleware(checked, origins, ("GET", "POST"), ("Authorization", "X-Requested-With"))(
            scope, receive, send
        )

    def _refusal(
        self, headers: Headers, path: str, token: str, origins: Collection[str], is_match: bool
    ) -> tuple[int, str] | None:
        access, host, origin = self._access, headers.get("host", ""), headers.get("origin")
        if not access.admits(token, path):
            return (
                401,
                "Give the token, as `Authorization: Bearer TOKEN` or by beginning the path with /token/TOKEN",
            )
        # Another site can point its own name at this machine, and so become the same origin.
        if not access.token and re.sub(r":\d+$", "", host).strip("[]").lower() not in (*_LOCAL, access.host):
            return 403, "Without a token, this server answers only as localhost"
        is_foreign = origin is not None and origin.partition("://")[2] != host
        if is_match and (is_foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin")):
            return 403, "Another site's page cannot start a match"
        if is_foreign and origin not in origins and "*" not in origins:
            return 403, "Pages from this origin are not allowed: start the server with --allow-origin"
        return None


def _token_in(headers: Headers, takes_password: bool) -> str:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if takes_password and scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(given).decode().partition(":")[2]
    return given.strip()


def _too_large(headers: Headers, limit: int) -> tuple[int, str] | None:
    return (413, _over(limit)) if int(headers.get("content-length", 0)) > limit else None


def _limited(receive: Receive, limit: int) -> Receive:
    """A body that comes in chunks does not state its length."""
    received, is_open = 0, True

    async def counting() -> Message:
        nonlocal received, is_open
        try:
            message = await asyncio.wait_for(receive(), STALL_SECONDS if is_open else None)
        except TimeoutError:
            raise HTTPException(408, f"No more of the request has come for {STALL_SECONDS} seconds") from None
        is_open = message.get("more_body", False)
        if (received := received + len(message.get("body", b""))) > limit:
            raise HTTPException(413, _over(limit))
        return message

    return counting


def _over(limit: int) -> str:
    return f"The request is larger than {limit >> 20} MB, which is the limit"
