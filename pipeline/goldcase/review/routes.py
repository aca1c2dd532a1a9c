"""The app's routes, and the guards that every request passes."""

import json
from collections.abc import Awaitable, Callable, Collection
from importlib.resources import files
from pathlib import PurePosixPath

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from goldcase.core.results import Row
from goldcase.review.roles import BadAnswer
from goldcase.review.session import Session
from goldcase.review.work import UnknownItem, Work

LARGEST_REQUEST = 1_000_000  # bytes

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action "
    "'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_EXACT = 2**53


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    token: str | None = None
    cells: dict[str, str] = {}
    reason: str = ""


def make_app(session: Session, hosts: Collection[str]) -> Starlette:
    """Return the app. `hosts` are the values of the header Host under which it may be reached."""
    actions: dict[str, Callable[[Work, _Body], Row]] = {
        "state": lambda work, body: session.state(work),
        "back": lambda work, body: session.back(work, body.token),
        "save": lambda work, body: session.save(work, body.token or "", body.cells),
        "skip": lambda work, body: session.skip(work, body.token or "", body.reason),
    }
    assets = {
        file.name: file.read_bytes() for file in (files("goldcase.review") / "static").iterdir()
    }

    async def asset(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in assets:
            return _reply({"error": "not_found"}, 404)
        return Response(
            assets[name], headers=_HEADERS, media_type=_TYPES[PurePosixPath(name).suffix]
        )

    async def action(request: Request) -> Response:
        work = session.work_of(request.headers.get("authorization", "").removeprefix("Bearer "))
        if not work:
            return _reply({"error": "link"}, 401)
        if not (act := actions.get(request.path_params["name"])):
            return _reply({"error": "not_found"}, 404)
        length = request.headers.get("content-length", "")
        if (
            "transfer-encoding" in request.headers
            or not length.isdecimal()
            or int(length) > LARGEST_REQUEST
        ):
            return _reply({"error": "too_large"}, 413)
        try:
            body = _Body.model_validate_json(await request.body())
            return _reply(await run_in_threadpool(act, work, body))
        except BadAnswer as error:
            return _reply(
                {"error": "answer", "question": error.args[0], "detail": error.args[1]}, 422
            )
        except (ValidationError, UnknownItem):
            return _reply({"error": "request"}, 400)
        except OSError as error:
            return _reply({"error": "disk", "detail": error.strerror}, 507)

    def guarded(
        endpoint: Callable[[Request], Awaitable[Response]],
    ) -> Callable[[Request], Awaitable[Response]]:
        async def checked(request: Request) -> Response:
            # Another site's page can point its own name at this address, but cannot forge these.
            host = request.headers.get("host", "").lower()
            is_ours = host in hosts and request.headers.get("origin") in (None, f"http://{host}")
            return await endpoint(request) if is_ours else _reply({"error": "origin"}, 403)

        return checked

    return Starlette(
        routes=[
            Route("/", guarded(asset)),
            Route("/{name}", guarded(asset)),
            Route("/api/{name}", guarded(action), methods=["POST"]),
        ]
    )


def _reply(content: Row, status: int = 200) -> Response:
    return Response(json.dumps(_exact(content)), status, _HEADERS, "application/json")


def _exact(value: object) -> object:
    """Return a value with each number as text that a browser would round or could not parse."""
    if isinstance(value, dict):
        return {key: _exact(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_exact, value))
    return (
        str(value) if isinstance(value, int | float) and not abs(value) < _LARGEST_EXACT else value
    )
