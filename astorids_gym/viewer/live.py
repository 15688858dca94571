"""A match streamed to a browser as it is played, and the keys that a person holds there."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from types import TracebackType
from typing import Any, Self

import msgspec
from websockets import ConnectionClosed, Request, Response
from websockets.sync.server import ServerConnection, serve

from astorids_gym.core.errors import UsageError
from astorids_gym.viewer.page import viewer_page
from astorids_gym.viewer.recorder import Recorder
from astorids_gym.viewer.replay import Outcome

LOOPBACK = "127.0.0.1"
MAX_CATCH_UP_SECONDS = 0.1

_quiet = logging.Logger(__name__, logging.CRITICAL)  # browsers open spare connections and drop them


class Controls(msgspec.Struct):
    """What a person's page sends whenever it changes."""

    running: bool = False
    keys: list[int] = []  # places in the scene's keys


class LiveServer:
    """Serves the page and the stream to this machine only. Use it as a context manager.

    With a `seat`, a person plays that seat: the match runs only while their page says so.
    """

    def __init__(self, port: int = 0, seat: int | None = None) -> None:
        try:
            self._server = serve(
                self._attend,
                LOOPBACK,
                port,
                process_request=self._route,
                compression=None,
                max_size=1024,
                close_timeout=2,
                logger=_quiet,
            )
        except OSError as error:
            raise UsageError(f"Cannot listen on port {port}: {error.strerror}.") from None
        self._port = self._server.socket.getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self._port}/"
        self._held: set[int] = set()
        self._tapped: set[int] = set()
        self._seat = seat
        self._running = threading.Event()
        self._lock = threading.Lock()
        self._pages: set[ServerConnection] = set()
        self._history: list[bytes] = []  # for a page that opens late, or reloads
        self._sent = (0, 0, 0)
        self._due = 0.0

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for page in list(self._pages):
            page.close()
        self._server.shutdown()

    def begin(self, recorder: Recorder) -> None:
        self._publish({"header": recorder.header, "seat": self._seat})

    def show(self, recorder: Recorder, meanwhile: Callable[[], None]) -> None:
        """Show the newest step, and wait until the next is due.

        The first waits for someone to watch. While it waits or is paused, `meanwhile` is called now and then.
        """
        sketchbook, (numbers, styles, notes) = recorder.sketchbook, self._sent
        self._sent = len(sketchbook.numbers), len(sketchbook.styles), len(recorder.notes)
        self._publish(
            {
                "row": recorder.rows[recorder.step].astype(float).round(6).tolist(),
                "drawings": sketchbook.numbers[numbers:],
                "styles": sketchbook.styles[styles:],
                "notes": recorder.notes[notes:],
                "dropped": sketchbook.dropped,
            }
        )
        while not self._running.wait(0.2):
            meanwhile()
        now = time.monotonic()
        if now - self._due > MAX_CATCH_UP_SECONDS:
            self._due = now
        self._due += recorder.header.scene.step_seconds
        if self._pages:
            time.sleep(max(0.0, self._due - now))

    def end(self, outcome: Outcome | None) -> None:
        self._publish({"outcome": outcome})

    def keys(self) -> list[int]:
        """Those that are down, or have been since the last call: a tap may be shorter than a step."""
        with self._lock:
            keys, self._tapped = self._held | self._tapped, set()
        return sorted(keys)

    def _publish(self, message: dict[str, Any]) -> None:
        with self._lock:
            self._history.append(msgspec.json.encode(message))
            for page in self._pages:
                with suppress(ConnectionClosed):
                    page.send(self._history[-1], text=True)

    def _route(self, connection: ServerConnection, request: Request) -> Response | None:
        # A foreign Host is a site that has pointed its own name at this machine.
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if hosts not in ([f"{LOOPBACK}:{self._port}"], [f"localhost:{self._port}"]):
            return connection.respond(HTTPStatus.FORBIDDEN, f"Open {self.url} instead.\n")
        if request.path == "/":
            response = connection.respond(HTTPStatus.OK, viewer_page("Live", live=f"ws://{hosts[0]}/live"))
            del response.headers["Content-Type"]
            response.headers.update({"Content-Type": "text/html; charset=utf-8", "X-Frame-Options": "DENY"})
            return response
        if request.path != "/live":
            return connection.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        if origins != [f"http://{hosts[0]}"]:
            return connection.respond(HTTPStatus.FORBIDDEN, "Only this server's own page may connect.\n")
        return None

    def _attend(self, page: ServerConnection) -> None:
        with suppress(ConnectionClosed, msgspec.DecodeError):
            with self._lock:
                for message in self._history:
                    page.send(message, text=True)
                self._pages.add(page)
            self._obey(Controls())
            for controls in page:
                self._obey(msgspec.json.decode(controls, type=Controls))
        with self._lock:
            self._pages.discard(page)
        self._obey(Controls())

    def _obey(self, controls: Controls) -> None:
        with self._lock:
            self._tapped |= set(controls.keys) - self._held
            self._held = set(controls.keys)
        if controls.running or self._seat is None:
            self._running.set()
        else:
            self._running.clear()
