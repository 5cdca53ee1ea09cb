"""Decide who may use the page. Any web site that the user visits can send requests to their own machine."""

from secrets import compare_digest

from flask import Flask, Response, abort, request

from fieldcard.card_files import MOST_BYTES

HOST = "127.0.0.1"
MOST_REQUEST_BYTES = MOST_BYTES + 10_000  # one file, and the form around it
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def add_guards(app: Flask, key: str, port: int) -> None:
    """Refuse every request that is not from this page, in a browser that was given the key."""
    cookie = f"fieldcard-{port}"  # a browser shares its cookies among all of a host's ports
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES

    def is_key(text: str) -> bool:
        return compare_digest(text.encode(), key.encode())

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host")
        has_key = is_key(request.args.get("key", "")) or is_key(request.cookies.get(cookie, ""))
        is_own = request.method in ("GET", "HEAD") or request.origin == f"http://{host}"
        if not (host in hosts and has_key and is_own):
            abort(Response("Open this page from the Fieldcard icon, or by its whole address.", 403))

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if response.status_code != 403 and is_key(request.args.get("key", "")):
            response.set_cookie(cookie, key, httponly=True, samesite="Strict")
        return response
