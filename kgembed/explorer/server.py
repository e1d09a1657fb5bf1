"""The explorer's HTTP server: its socket, routes, error handlers and security middleware."""

import logging
import mimetypes
import socket
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from importlib.resources import files
from inspect import signature
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.staticfiles import StaticFiles
from threadpoolctl import threadpool_limits

from kgembed.core.errors import InputError, KgembedError, UnknownKeyError
from kgembed.core.keys import make_unique_name
from kgembed.explorer import endpoints
from kgembed.explorer.endpoints import MAX_COUNT, Repeated
from kgembed.explorer.projections import METHODS, ProjectionWorkers
from kgembed.io.streams import StrPath
from kgembed.space import Space, load

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 256
MAX_REQUEST_BYTES = 1 << 16
MAX_VALUE_LENGTH = 1000
MAX_TEXT_LENGTH = 5000  # characters; fits `MAX_REQUEST_BYTES` in any script
MAX_REPEATS = {"to": 20, "prefer": 20, "key": 200}
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "object-src 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def load_spaces(paths: Sequence[StrPath]) -> dict[str, Space]:
    """Load `paths`, keyed by file stem. A second `space.h5` is named `space-2`."""
    spaces: dict[str, Space] = {}
    for path in map(Path, paths):
        spaces[make_unique_name(path.stem, spaces, "-")] = space = load(path)
        # Warm up the search index, so that the first map does not wait for it.
        space.most_similar(space.stored.vectors[0])
    return spaces


class Explorer:
    """A server that binds `host` and `port` on construction, and serves `url` during `run`."""

    def __init__(
        self, spaces: dict[str, Space], host: str, port: int, allowed_hosts: Sequence[str] = ()
    ) -> None:
        name = f"[{host}]" if ":" in host else host
        hosts = [allowed.lower() for allowed in (*LOOPBACK_HOSTS, name, *allowed_hosts)]
        self._workers = ProjectionWorkers()
        config = uvicorn.Config(
            _create_app(spaces, hosts, self._workers),
            http="h11",
            ws="none",
            headers=list(RESPONSE_HEADERS.items()),
            log_level="warning",
            limit_concurrency=MAX_CONNECTIONS,
            h11_max_incomplete_event_size=MAX_REQUEST_BYTES,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            problem = f"cannot listen on {host}, port {port}: {error.strerror}"
            raise InputError(f"{problem}; choose another --port or --host") from error
        address, port = self._socket.getsockname()[:2]
        if not ip_address(address).is_loopback:
            log.warning(f"Anyone who can reach {name}:{port} can read these spaces")
        self.url = f"http://{'localhost' if ip_address(address).is_unspecified else name}:{port}/"

    def run(self) -> None:
        """Serve requests until Ctrl-C or `stop`."""
        # On a loaded machine, contention between BLAS threads makes a small PCA take seconds.
        with threadpool_limits(1, "blas"), closing(self._workers):
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._server.should_exit = True


def _create_app(
    spaces: dict[str, Space], hosts: list[str], workers: ProjectionWorkers
) -> Starlette:
    """Create the app that serves the page and API for `spaces`, by name.

    Only requests whose Host header is in `hosts` are accepted.
    """
    summaries = [
        {"name": name, **endpoints.summarise_space(space)} for name, space in spaces.items()
    ]

    def get_space(request: Request) -> Space:
        return spaces[_get_choice(request, "space", list(spaces))]

    def respond(endpoint: Callable[..., object], request: Request) -> JSONResponse:
        """Starlette runs this in a thread, so that no request blocks another."""
        return JSONResponse(_call_endpoint(endpoint, get_space(request), request))

    async def get_map(request: Request) -> JSONResponse:
        method = _get_choice(request, "method", METHODS)
        dimensions = int(_get_choice(request, "dimensions", ("2", "3")))
        arguments = endpoints.find_neighbourhood, get_space(request), request
        points, pinned_count, vectors = await run_in_threadpool(_call_endpoint, *arguments)
        positions = await workers.project_vectors(vectors, method, dimensions, request)
        for point, position in zip(points, positions.astype(float).round(4).tolist(), strict=True):
            point["position"] = position
        return JSONResponse({"method": method, "pinned": pinned_count, "points": points})

    def report_error(request: Request, error: Exception) -> JSONResponse:
        if isinstance(error, HTTPException):
            return JSONResponse({"error": error.detail}, error.status_code, error.headers)
        if not isinstance(error, UnknownKeyError):
            return JSONResponse({"error": str(error)}, 400)
        message = str(UnknownKeyError(error.key, reason=error.reason))
        items = [endpoints.build_item(get_space(request), key) for key in error.suggestions]
        return JSONResponse({"error": message, "key": error.key, "suggestions": items}, 404)

    handlers = dict.fromkeys((KgembedError, HTTPException), report_error)
    app = Starlette(exception_handlers=handlers)
    app.add_route("/api/spaces", lambda _: JSONResponse({"spaces": summaries}))
    app.add_route("/api/map", get_map)
    for name, endpoint in endpoints.ENDPOINTS.items():
        app.add_route(f"/api/{name}", partial(respond, endpoint))
    # The Windows registry may say text/plain, and browsers refuse modules of that type.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=str(files("kgembed.resources") / "explorer"), html=True))
    app.add_middleware(TrustedHostMiddleware, hosts, www_redirect=False)
    return app


def _get_choice(request: Request, name: str, choices: Sequence[str]) -> str:
    """Return the parameter `name`, which must be in `choices` and defaults to the first."""
    if (value := request.query_params.get(name) or choices[0]) not in choices:
        raise InputError(f"there is no {name} {value!r}; choose one of {', '.join(choices)}")
    return value


def _call_endpoint(endpoint: Callable[..., Any], space: Space, request: Request) -> Any:
    """Pass `endpoint` the query parameters that it names. An empty one counts as absent."""
    for name, value in request.query_params.multi_items():
        if len(value) > (limit := MAX_TEXT_LENGTH if name == "text" else MAX_VALUE_LENGTH):
            raise InputError(f"{name[:20]} is over {limit:,} characters long; shorten it")
    arguments: dict[str, object] = {}
    for name, parameter in list(signature(endpoint).parameters.items())[1:]:
        if values := list(filter(None, request.query_params.getlist(name))):
            arguments[name] = _parse_values(name, values, parameter.annotation)
        elif parameter.default is parameter.empty:
            raise InputError(f"the parameter {name} is missing; add it to the URL")
    return endpoint(space, **arguments)


def _parse_values(name: str, values: list[str], annotation: object) -> object:
    value = values[-1]
    if annotation is Repeated and len(values) > (limit := MAX_REPEATS[name]):
        raise InputError(f"{name} is given {len(values):,} times; give it at most {limit}")
    if annotation is int and not (value.isdecimal() and 1 <= int(value) <= MAX_COUNT):
        raise InputError(f"{name}={value!r} is out of range; give a number from 1 to {MAX_COUNT:,}")
    return values if annotation is Repeated else int(value) if annotation is int else value
