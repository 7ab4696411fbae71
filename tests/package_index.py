"""A package index on loopback, with wheels that the tests make."""

import io
import os
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def wheel(name, version, files, needs=(), tag="py3-none-any"):
    """Its file's name, and its content."""
    info = f"{name}-{version}.dist-info"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = files | {
        f"{info}/METADATA": "\n".join([*fields, *(f"Requires-Dist: {each}" for each in needs), ""]),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{info}/RECORD"))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return f"{name}-{version}-{tag}.whl", content.getvalue()


class Index(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.requests = []
        self.status = None
        """Every answer's, if it is set."""
        self.cuts_after = None
        """Once a package's page has been asked for this often, downloads break off halfway."""
        self.is_open = threading.Event()
        """Answers wait for this."""
        self.is_open.set()

    def publish(self, name, version="1.0", files=None, **more):
        """By default, a package with one module that knows its version."""
        file, content = wheel(name, version, files or {f"{name}.py": f"VERSION = {version!r}"}, **more)
        self.files[file] = content
        return f"{self.url}/files/{file}"

    def handle_error(self, request, client_address):
        """An installer that is stopped hangs up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server
        index.requests.append(self.path)
        index.is_open.wait()
        kind, _, name = self.path.strip("/").partition("/")
        if kind == "files":
            body = index.files.get(name, b"")
        else:
            files = [file for file in index.files if file.partition("-")[0] == name.replace("-", "_")]
            body = "".join(f'<a href="/files/{file}">{file}</a>' for file in files).encode()
        self.send_response(index.status or (200 if body else 404))
        self.send_header("Content-Type", "application/octet-stream" if kind == "files" else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            pages = sum(path.startswith("/simple/") for path in index.requests)
            is_cut = kind == "files" and index.cuts_after is not None and pages > index.cuts_after
            self.wfile.write(body[: len(body) // 2] if is_cut else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving_index(patch):
    """It is the only one, for this process and those that it starts."""
    with Index() as index:
        threading.Thread(target=index.serve_forever, args=[0.01], daemon=True).start()
        for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
            patch.delenv(name)
        patch.setenv("PIP_CONFIG_FILE", os.devnull)  # with this name, pip reads none of its files
        patch.setenv("UV_NO_CONFIG", "1")
        patch.setenv("PIP_INDEX_URL", f"{index.url}/simple")
        patch.setenv("UV_HTTP_RETRIES", "0")
        patch.setenv("no_proxy", "127.0.0.1")
        try:
            yield index
        finally:
            index.is_open.set()
            index.shutdown()
