"""One file that needs nothing else: its style and script are inside it."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import htpy as h
from markupsafe import Markup

from goldcase.core.names import storable
from goldcase.core.version import __version__
from goldcase.report.html.parts import text


class Section(NamedTuple):
    anchor: str
    title: str
    body: h.Node


def document(title: str, facts: h.Node, first_screen: h.Node, sections: Sequence[Section]) -> str:
    """Return a whole page, without the sections whose bodies are empty."""
    shown = [section for section in sections if section.body]
    page = h.html(lang="en")[
        h.head[
            h.meta(charset="utf-8"),
            h.meta(name="viewport", content="width=device-width, initial-scale=1"),
            h.meta(http_equiv="Content-Security-Policy", content=_policy()),
            h.title[f"{text(title)} · goldcase"],
            h.style[_asset("style.css")],
        ],
        h.body[
            h.header[h.p(".brand")[h.b["goldcase"], " ", text(title)], facts],
            h.main[
                h.section("#summary")[first_screen],
                h.nav(aria_label="Sections")[
                    (h.a(href=f"#{section.anchor}")[section.title] for section in shown)
                ],
                (
                    h.section(id=section.anchor)[h.h2[section.title], section.body]
                    for section in shown
                ),
            ],
            h.footer[f"Made by goldcase {__version__}. Intervals are 95%."],
            h.script[_asset("page.js")],
        ],
    ]
    return storable(str(page)) + "\n"


def _policy() -> str:
    """Return a content security policy under which no other script runs and nothing is fetched."""
    digest = base64.b64encode(hashlib.sha256(_asset("page.js").encode()).digest()).decode()
    return f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"


@cache
def _asset(name: str) -> Markup:
    return Markup((files("goldcase.report.html") / name).read_text(encoding="utf-8"))
