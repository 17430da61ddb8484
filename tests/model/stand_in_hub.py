"""As much of huggingface.co as a download needs, on 127.0.0.1."""

import hashlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

_PATH = re.compile(r"/(?:api/models/)?([^/]+/[^/]+)/(resolve|tree)/([^/]+)/?(.*)")


def commit_of(files):
    return hashlib.sha1(b"".join(files.values())).hexdigest()


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {}
        """{repository: {branch: {file: bytes}}}"""
        self.refusal = None
        """A status and its headers, for every request."""
        self.is_slow = False
        self.uses_xet = False
        """Whether weights are said to be in Xet storage, for which a test has to stand in."""
        self.sending_weights = threading.Event()
        self.requests = []
        self.sent = []
        """The files that were sent whole."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client may hang up."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        if hub.refusal:
            return self._reply(*hub.refusal)
        if self.path == "/xet-token":
            access = {"X-Xet-Cas-Url": hub.url, "X-Xet-Access-Token": "none", "X-Xet-Token-Expiration": 2**32}
            return self._reply(200, access)
        found = _PATH.fullmatch(urlsplit(self.path).path)
        if not found or found[1] not in hub.models:
            return self._reply(404, {"X-Error-Code": "RepoNotFound"})
        branches, name = hub.models[found[1]], found[4]
        files = (branches | {commit_of(each): each for each in branches.values()}).get(unquote(found[3]))
        if files is None:
            return self._reply(404, {"X-Error-Code": "RevisionNotFound"})
        if found[2] == "tree":
            listing = [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]
            return self._reply(200, {}, json.dumps(listing).encode())
        if name not in files:
            return self._reply(404, {"X-Error-Code": "EntryNotFound"})
        headers = {"X-Repo-Commit": commit_of(files), "ETag": hashlib.sha1(files[name]).hexdigest()}
        if hub.uses_xet and name.endswith("safetensors"):
            headers |= {"X-Xet-Hash": "0" * 64, "X-Xet-Refresh-Route": f"{hub.url}/xet-token"}
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return self._reply(206, headers, files[name][int(span[1]) : int(span[2]) + 1])
        if self.command == "GET":
            hub.sent.append(name)
        return self._reply(200, headers, files[name], slowly=hub.is_slow and name.endswith("safetensors"))

    do_HEAD = do_GET

    def _reply(self, status, headers, body=b"", slowly=False):
        self.send_response(status)
        for header in {**headers, "Content-Length": len(body)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            for start in range(0, len(body), step := 1 if slowly else len(body) + 1):
                self.wfile.write(body[start : start + step])
                if slowly:
                    self.server.sending_weights.set()
                    time.sleep(0.05)
