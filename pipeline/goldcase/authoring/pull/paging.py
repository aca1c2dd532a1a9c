"""Follow a service's pages to the last one, waiting and trying again where that can help."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import count
from time import sleep
from typing import Any

from goldcase.authoring.pull.periods import Period
from goldcase.authoring.pull.services import Response, Service
from goldcase.core.errors import InputError
from goldcase.core.json_values import ABSENT, dig
from goldcase.core.progress import Progress

FIRST_WAIT = 0.5  # seconds, which double with each try
_TRIES, _TRIES_WHEN_LIMITED = 5, 20
_LONGEST_BACKOFF, _LONGEST_WAIT = 60, 900
_MOST_EMPTY_PAGES = 1_000
_AGAIN = "The days before this one are saved, and the next pull goes on from here."


def pages(service: Service, period: Period, progress: Progress) -> Iterator[list[Any]]:
    """Yield the rows of each page. Only a page without a cursor is the last, not an empty one."""
    cursor, seen, empty = None, set(), 0
    while True:
        rows, cursor = _page(service, period, cursor, progress)
        yield rows
        if not cursor:
            return
        empty = 0 if rows else empty + 1
        if cursor in seen or empty > _MOST_EMPTY_PAGES:
            raise InputError("the service's pages go round in a circle", _AGAIN)
        seen.add(cursor)


def _page(
    service: Service, period: Period, cursor: str | None, progress: Progress
) -> tuple[list[Any], str | None]:
    for tried in count(1):
        wait, most = min(FIRST_WAIT * 2 ** (tried - 1), _LONGEST_BACKOFF), _TRIES
        try:
            response = service.page(period, cursor)
            if response.status_code == 200:
                return _rows_and_cursor(service, response)
            _refuse_if_lasting(service, response.status_code)
            fault = f"the service answered {response.status_code}"
            wait = _retry_after(response) or wait
            most = _TRIES_WHEN_LIMITED if response.status_code == 429 else _TRIES
        except ConnectionError as error:
            fault = f"no whole reply came ({error})"
        if wait > _LONGEST_WAIT:
            raise InputError(f"{fault}, and asks for a wait of {wait:,.0f} s", _AGAIN)
        if tried >= most:
            break
        progress(f"{fault}; trying again in {wait:g} s")
        sleep(wait)
    raise InputError(f"{fault}, in {tried} tries", _AGAIN)


def _rows_and_cursor(service: Service, response: Response) -> tuple[list[Any], str | None]:
    try:
        reply = json.loads(response.content)
    except ValueError:
        raise ConnectionError("it is not JSON, or is cut off") from None
    rows, cursor = dig(reply, service.ROWS), dig(reply, service.CURSOR)
    if not isinstance(rows, list):
        raise ConnectionError(f"it has no list under {service.ROWS}")
    return rows, None if cursor is ABSENT or not cursor else str(cursor)


def _refuse_if_lasting(service: Service, status: int) -> None:
    """Raise unless another try could help. The reply's text is left out: it may quote a key."""
    if status in (401, 403):
        raise InputError(f"the service refused the keys ({status})", f"Check {service.KEYS}.")
    if status < 500 and status not in (408, 429):
        fix = "Check `url` and `project`, and that the server is of a current version."
        raise InputError(f"the service answered {status}", fix)


def _retry_after(response: Response) -> float | None:
    """Return the seconds that Retry-After asks for, as a number or as a date."""
    asked = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(asked))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds())
    return None
