"""A way to the Docker engine that can be cut or stalled, while the engine itself serves everyone else."""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path


class EngineProxy:
    """Give `address` as DOCKER_HOST. Nothing is there until `open`."""

    def __init__(self, path):
        self._path, self.address = Path(path), f"unix://{path}"
        self._engine = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")
        self._listener, self._connections = None, []
        self.flowing = threading.Event()  # clear it to stall every connection
        self.flowing.set()

    def open(self):
        self._listener = socket.create_server(str(self._path), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, args=(self._listener,), daemon=True).start()

    def drop_connections(self):
        """New ones still work, as after a restart of the engine that its containers live through."""
        connections, self._connections = self._connections, []
        for connection in connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._path.unlink(missing_ok=True)
        self._connections += filter(None, [self._listener])
        self.flowing.set()
        self.drop_connections()

    def _accept(self, listener):
        with listener, suppress(OSError):
            while True:
                threading.Thread(target=self._join, args=(listener.accept()[0],), daemon=True).start()

    def _join(self, client):
        with client, socket.socket(socket.AF_UNIX) as engine:
            engine.connect(self._engine)
            self._connections += [client, engine]
            requests = threading.Thread(target=self._copy, args=(client, engine), daemon=True)
            requests.start()
            self._copy(engine, client)
            requests.join()

    def _copy(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                self.flowing.wait()
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)
