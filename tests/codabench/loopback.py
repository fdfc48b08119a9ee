"""An HTTP server on 127.0.0.1 that hands each request to a function."""

import json
import threading
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

DROP = "close the connection without a reply"


def serve(site, route):
    """`route` returns a status, the content and any headers. `site` logs and may intercept it."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query))
            site.requests.append(request := f"{self.command} {url.path}")
            reply = site.intercept(
                request, lambda: route(site, self.command, url.path, query, body, self.headers)
            )
            if reply is DROP:
                self.close_connection = True
                return
            status, content, *extra = reply
            is_json = not isinstance(content, bytes)
            content = json.dumps(content).encode() if is_json else content
            self.send_response_only(status)
            self.send_header("Date", format_datetime(site.now, usegmt=True))
            self.send_header("Content-Type", "application/json" if is_json else "text/html")
            self.send_header("Content-Length", str(len(content)))
            for header in extra:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    return server
