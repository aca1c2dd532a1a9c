"""Start the app's server on a thread, and give each person a link to it."""

import ipaddress
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import uvicorn

from goldcase.authoring.approve import checked_owner
from goldcase.authoring.editor import Editor
from goldcase.authoring.labelling.due import Assignment
from goldcase.core.errors import ConfigError
from goldcase.core.person_names import first_spellings
from goldcase.core.progress import Progress
from goldcase.core.results import Review
from goldcase.review.rating import RatingJob
from goldcase.review.roles import Labeller, Owner, Role
from goldcase.review.routes import make_app
from goldcase.review.session import Session


@dataclass(frozen=True)
class ReviewOptions:
    labellers: Sequence[str]
    owner: str | None
    disputed: bool
    lanes: Sequence[str]
    hide: Sequence[str]
    host: str
    port: int


@contextmanager
def serving(
    root: Path, options: ReviewOptions, rating: RatingJob | None, progress: Progress
) -> Iterator[Review]:
    if not (options.labellers or options.owner):
        raise ConfigError(
            "review needs to know who it is for", "Give --labeller NAME or --owner NAME."
        )
    if rating and (options.disputed or not options.labellers):
        raise ConfigError(
            "--rate is for labellers", "Give --labeller NAME, and leave out --disputed."
        )
    with _listening(options.host, options.port) as listener:
        session = Session(root, partial(_roles, options, rating), progress)
        address, port = listener.getsockname()[:2]
        is_local = ipaddress.ip_address(address).is_loopback
        name = f"[{options.host}]" if ":" in options.host else options.host.lower()
        hosts = {f"{host}:{port}".removesuffix(":80") for host in (name, *["localhost"] * is_local)}
        if not is_local:
            session.warnings.append("the links and the cases cross the network without encryption")
        settings = uvicorn.Config(
            make_app(session, hosts),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(settings)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        links = [
            {"person": work.role.person, "role": work.role.name, "left": work.progress["left"]}
            | {"link": f"http://{name}:{port}/#{secret}"}
            for secret, work in session.works.items()
        ]
        try:
            yield Review(links, list(dict.fromkeys(session.warnings)))
        finally:
            server.should_exit = True
            thread.join()


def _listening(host: str, port: int) -> socket.socket:
    """Return a socket that already takes connections, so that no link is printed too early."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not 0 <= port < 2**16 or ipaddress.ip_address(address[0]).is_unspecified:
            cause = f"{host}:{port} is no address that a link could have"
            raise ConfigError(
                cause, "Give --host the name or address by which others reach this machine."
            )
        listener = socket.create_server(address[:2], family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        cause = f"cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}"
        raise ConfigError(cause, "Give another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _roles(options: ReviewOptions, rating: RatingJob | None, editor: Editor) -> list[Role]:
    names = [editor.person(name, "--labeller") for name in options.labellers]
    people = list(dict.fromkeys(first_spellings(names).values()))
    roles: list[Role] = [
        Labeller(name, options.hide, Assignment(name, (), options.lanes, options.disputed, False))
        for name in people
    ]
    if rating:
        roles = list(rating.raters(editor, people, options.hide))
    return roles + (
        [Owner(checked_owner(editor, options.owner), (), options.lanes)] if options.owner else []
    )
