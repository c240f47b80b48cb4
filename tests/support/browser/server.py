"""A static HTTP server on the loopback interface."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


class StaticServer(ThreadingHTTPServer):
    # A browser opens six connections at once, which can overflow the default backlog of five.
    request_queue_size = 64


@contextmanager
def serve_directory(directory, handler_class=QuietHandler):
    """Serve `directory` on a free port, and yield its base URL with no trailing slash."""
    with StaticServer(("127.0.0.1", 0), partial(handler_class, directory=directory)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
