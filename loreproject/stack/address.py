"""Where the web server listens."""

import errno
import os
import socket
from dataclasses import dataclass

from loreproject.stack.errors import StartError
from loreproject.stack.proxy import public_url

LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def from_environment(cls) -> "Address":
        port = os.environ.get("LORE_PORT", "").strip() or "18901"
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise StartError(f"LORE_PORT is {port!r}. Set it to a number from 1 to 65535.")
        return cls(os.environ.get("LORE_HOST", "").strip(" []") or "127.0.0.1", int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def local(self) -> "Address":
        """The address by which this machine reaches the server."""
        return Address(LOOPBACK_FOR.get(self.host, self.host), self.port)

    @property
    def console_url(self) -> str:
        """The start of a link that someone will open in a browser."""
        return public_url() or f"http://{self.local}"

    def check_free(self) -> None:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((self.host, self.port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                message = f"Port {self.port} is taken. Stop the program that has it, or set LORE_PORT to a free one."
            else:
                message = f"Cannot listen on {self}: {error.strerror}. Check LORE_HOST and LORE_PORT."
            raise StartError(message) from error
