"""A test entry on the standard library alone, so that its image builds in a moment.

It runs `act.py` for each getAction, and coasts unless that raises.
"""

import base64
import hashlib
import json
import os
import socket
import socketserver
import time
from pathlib import Path

ACT = compile(Path("/act.py").read_text(), "act.py", "exec")


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        headers = dict(
            line.strip().split(b": ") for line in iter(self.rfile.readline, b"\r\n") if b": " in line
        )
        proof = hashlib.sha1(headers[b"Sec-WebSocket-Key"] + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        self.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        self.wfile.write(b"Sec-WebSocket-Accept: " + base64.b64encode(proof) + b"\r\n\r\n")
        while self.rfile.read(1) == b"\x81":
            size = self.rfile.read(1)[0] & 127
            size = int.from_bytes(self.rfile.read(2)) if size == 126 else size
            mask = self.rfile.read(4)
            request = json.loads(bytes(byte ^ mask[at % 4] for at, byte in enumerate(self.rfile.read(size))))
            reply = json.dumps(self.answer(request)).encode().ljust(126)
            self.wfile.write(b"\x81\x7e" + len(reply).to_bytes(2) + reply)

    def answer(self, request):
        if request["method"] == "prepareToPlayAs":
            self.side = request["args"][0]
        try:
            if request["method"] == "getAction":
                modules = {"json": json, "os": os, "socket": socket, "time": time}
                exec(ACT, modules | {"side": self.side, "state": request["args"][0]})
        except Exception as error:
            return {"status": "error", "error": str(error)}
        return {"status": "ok", "result": {"objectId": "a", "ships": []}}


socketserver.ThreadingTCPServer.allow_reuse_address = True
socketserver.ThreadingTCPServer(("localhost", 8080), Connection).serve_forever()
