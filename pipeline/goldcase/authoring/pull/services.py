"""Ask Langfuse, LangSmith or Phoenix for one page of spans, through its own SDK.

Each SDK supplies the address, the keys and the transport. Its models are not used: they would
retype what the service gave, and Phoenix's paging stops at an empty page.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Protocol
from urllib.parse import quote as url_quoted

from goldcase.authoring.pull.periods import Period
from goldcase.core.config.pull import PullConfig
from goldcase.core.errors import InputError
from goldcase.core.names import quote

PAGE_SIZE = 1_000  # the most that each of them allows

_LANGFUSE_FIELDS = "core,basic,time,io,metadata,model,usage,prompt,metrics,trace_context"
_LANGSMITH_FIELDS: Any = """ID NAME RUN_TYPE STATUS START_TIME END_TIME ERROR EXTRA METADATA INPUTS
OUTPUTS PARENT_RUN_IDS PROJECT_ID TRACE_ID THREAD_ID DOTTED_ORDER IS_ROOT TOTAL_TOKENS TOTAL_COST
TAGS FEEDBACK_STATS""".split()


class Response(Protocol):
    @property
    def status_code(self) -> int: ...
    @property
    def headers(self) -> Mapping[str, str]: ...
    @property
    def content(self) -> bytes: ...


class Service(ABC):
    ROWS: ClassVar[str]  # where a reply has its rows, and its cursor
    CURSOR: ClassVar[str]
    KEYS: ClassVar[str]  # the environment variables that it reads

    def __init__(self, config: PullConfig) -> None:
        self.config = config

    @abstractmethod
    def page(self, period: Period, cursor: str | None) -> Response:
        """Make one request. Raises ConnectionError if no reply came."""

    @abstractmethod
    def close(self) -> None: ...

    def _key(self, *names: str) -> str:
        if not (key := _from_environment(*names)):
            raise InputError(f"{names[0]} is not set", f"Put {self.KEYS} in the environment.")
        return key


class Langfuse(Service):
    ROWS, CURSOR = "data", "meta.cursor"
    KEYS = "LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY"

    def __init__(self, config: PullConfig) -> None:
        import httpx
        from langfuse.api.core.client_wrapper import SyncClientWrapper

        super().__init__(config)
        url = config.url or _from_environment("LANGFUSE_BASE_URL", "LANGFUSE_HOST")
        public_key, secret_key = self._key("LANGFUSE_PUBLIC_KEY"), self._key("LANGFUSE_SECRET_KEY")
        self._transport = httpx.Client()
        self._client = SyncClientWrapper(
            base_url=(url or "https://cloud.langfuse.com").rstrip("/"),
            username=public_key,
            password=secret_key,
            timeout=config.timeout,
            httpx_client=self._transport,
        ).httpx_client

    def page(self, period: Period, cursor: str | None) -> Response:
        import httpx

        start, end = _in_utc(period)
        params = {
            "fields": _LANGFUSE_FIELDS,
            "limit": PAGE_SIZE,
            "cursor": cursor,
            "fromStartTime": start,
            "toStartTime": end,
        }
        try:
            return self._client.request(
                "api/public/v2/observations",
                method="GET",
                params=params,
                request_options={"max_retries": 0},
            )
        except httpx.HTTPError as error:
            raise ConnectionError(type(error).__name__) from None

    def close(self) -> None:
        self._transport.close()


class LangSmith(Service):
    ROWS, CURSOR = "items", "next_cursor"
    KEYS = "LANGSMITH_API_KEY"

    def __init__(self, config: PullConfig) -> None:
        from langsmith import Langsmith

        super().__init__(config)
        url = config.url or _from_environment("LANGSMITH_ENDPOINT", "LANGCHAIN_ENDPOINT")
        self._project_id: str | None = None
        self._client = Langsmith(
            api_key=self._key("LANGSMITH_API_KEY", "LANGCHAIN_API_KEY"),
            tenant_id=_from_environment("LANGSMITH_WORKSPACE_ID"),
            base_url=url and url.rstrip("/").removesuffix("/v1").removesuffix("/api"),
            timeout=config.timeout,
            max_retries=0,
        )

    def page(self, period: Period, cursor: str | None) -> Response:
        from langsmith import APIConnectionError, APIStatusError, omit

        try:
            self._project_id = self._project_id or self._find_project()
            return self._client.runs.with_raw_response.query_v2(
                project_ids=[self._project_id],
                min_start_time=period.start,
                max_start_time=period.end,
                selects=_LANGSMITH_FIELDS,
                page_size=PAGE_SIZE,
                cursor=cursor or omit,
            ).http_response
        except APIStatusError as error:
            return error.response
        except APIConnectionError as error:
            raise ConnectionError(type(error).__name__) from None

    def close(self) -> None:
        self._client.close()

    def _find_project(self) -> str:
        name = self.config.project
        found = self._client.get(
            "/api/v1/sessions", cast_to=object, options={"params": {"name": name, "limit": 1}}
        )
        if not (isinstance(found, list) and found):
            fix = "Check `project`, and set LANGSMITH_WORKSPACE_ID if it is in another workspace."
            raise InputError(f"LangSmith has no project {quote(name)}", fix)
        return str(found[0]["id"])


class Phoenix(Service):
    ROWS, CURSOR = "data", "next_cursor"
    KEYS = "PHOENIX_API_KEY"

    def __init__(self, config: PullConfig) -> None:
        from phoenix.client import Client

        super().__init__(config)
        self._client = Client(base_url=config.url)._client

    def page(self, period: Period, cursor: str | None) -> Response:
        import httpx

        start, end = _in_utc(period)
        params = {"start_time": start, "end_time": end, "limit": str(PAGE_SIZE)}
        try:
            return self._client.get(
                f"v1/projects/{url_quoted(str(self.config.project), safe='')}/spans",
                params=params | ({"cursor": cursor} if cursor else {}),
                timeout=self.config.timeout,
            )
        except httpx.HTTPError as error:
            raise ConnectionError(type(error).__name__) from None

    def close(self) -> None:
        self._client.close()


SERVICES: dict[str, type[Service]] = {
    "langfuse": Langfuse,
    "langsmith": LangSmith,
    "phoenix": Phoenix,
}


def _in_utc(period: Period) -> list[str]:
    return [edge.isoformat().replace("+00:00", "Z") for edge in (period.start, period.end)]


def _from_environment(*names: str) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)
