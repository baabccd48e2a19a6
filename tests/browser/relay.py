"""A loopback relay in front of a test's own server, to play a network that goes away."""

import socket
from contextlib import suppress
from threading import Thread


class Relay:
    def __init__(self, port):
        self._target, self._ends, self._silent = port, [], False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        Thread(target=self._accept, daemon=True).start()

    def go_silent(self):
        """Swallow everything, and tell neither side."""
        self._silent = True

    def come_back(self):
        """New connections work again. The old ones have timed out."""
        ends, self._ends = self._ends, []
        for end in ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()
        self._silent = False

    def close(self):
        self._listener.close()
        self.come_back()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", self._target))
                self._ends += [near, far]
                for pair in ((near, far), (far, near)):
                    Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                if not self._silent:
                    sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)
