"""A stand-in for the treebanks' repository, on loopback."""

import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

README = """# Summary

=== Machine-readable metadata (DO NOT REMOVE!) ===
License: CC BY-SA 4.0
Includes text: yes
Contributors: Example, Ann
"""


def archive(name, files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for path, data in {"README.md": README, **files}.items():
            zipped.writestr(f"{name}-master/{path}", data)
    return content.getvalue()


class Repository(BaseHTTPRequestHandler):
    """As GitHub does, it redirects to the archive and sends that without a length."""

    def do_GET(self):
        self.server.asked.append(self.path)
        name, _, rest = self.path.removeprefix("/ud/").partition("/")
        answer = self.server.answers.get(name, 404)
        if isinstance(answer, int):
            self.send_error(answer)
        elif rest == "archive/refs/heads/master.zip":
            self.send_response(302)
            self.send_header("Location", f"/ud/{name}/zip")
            self.end_headers()
        else:
            self.send_response(200)
            self.end_headers()
            answer(self) if callable(answer) else self.wfile.write(answer)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(monkeypatch):
    """`answers` holds, by name, an archive, a status or a function that writes the body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.answers, server.asked = {}, []
        monkeypatch.setenv("TAGSIFT_TREEBANKS_URL", f"http://127.0.0.1:{server.server_port}/ud/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
