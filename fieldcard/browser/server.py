"""Put the page together, and serve it on this machine."""

from logging import getLogger
from pathlib import Path
from secrets import token_urlsafe
from socket import create_server as listen_on
from typing import Any

from flask import Flask
from waitress.server import create_server

from fieldcard.browser.guards import HOST, MOST_REQUEST_BYTES, add_guards
from fieldcard.browser.routes import answers, editing, results, starting
from fieldcard.browser.workers import JobProcess


def create_app(root: Path, key: str, port: int) -> Flask:
    app = Flask(__name__)
    # A download has a worker of its own, so that the screen can still follow each edit.
    workers = {"screen": JobProcess(is_warm=True), "files": JobProcess(is_warm=False)}
    app.config.update(ROOT=root.resolve(), WORKERS=workers)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    add_guards(app, key, port)
    for part in (answers, starting, editing, results):
        app.register_blueprint(part.routes)
    return app


def start_server(root: Path, port: int = 0) -> tuple[Any, str]:
    """Return a server that is listening and ready to `run`, and its address. Port 0 takes any free one."""
    listener, key = listen_on((HOST, port)), token_urlsafe(24)
    port = listener.getsockname()[1]
    app = create_app(root, key, port)
    getLogger("waitress.queue").disabled = True  # a request that waits its turn is no fault
    server = create_server(app, sockets=[listener], threads=16, max_request_body_size=MOST_REQUEST_BYTES)
    return server, f"http://{HOST}:{port}/?key={key}"
