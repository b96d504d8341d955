"""The step that comments on a pull request, run by the real `gh` against a stand-in for GitHub."""

import json
import os
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from ruamel.yaml import YAML

WORKFLOW = Path(__file__).parents[2] / "examples/github-actions.yml"
BOT = {"login": "github-actions[bot]"}


class Comments(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(self.server.comments).encode())

    def do_POST(self):
        comments = self.server.comments
        comments.append({"id": len(comments), "user": BOT, **self.sent()})
        self.do_GET()

    def do_PATCH(self):
        self.server.comments[int(self.path.rpartition("/")[2])] |= self.sent()
        self.do_GET()

    def sent(self):
        return json.loads(self.rfile.read(int(self.headers["content-length"])))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("gh"), reason="needs gh")
def test_the_comment_replaces_only_its_own(tmp_path):
    step = YAML().load(WORKFLOW)["jobs"]["comment"]["steps"][-1]
    marker = step["env"]["MARKER"].replace("${{ github.workflow }}", "ours")
    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments = []
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        # gh speaks plain HTTP to that host, and hands all of it to the proxy.
        env = {"GH_HOST": "github.localhost", "HTTP_PROXY": f"127.0.0.1:{server.server_port}"}
        env |= {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GH_NO_UPDATE_NOTIFIER": "1"}
        env |= {"GH_TOKEN": "made-up", "GH_REPO": "ann/shop", "NUMBER": "7", "MARKER": marker}
        for text in ("first", "second"):
            (tmp_path / "comment.md").write_text(text)
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            subprocess.run(command, cwd=tmp_path, env=env, check=True)
            for user, body in ((BOT, "Coverage: 80%"), ({"login": "ann"}, marker)):
                server.comments.append({"id": len(server.comments), "user": user, "body": body})
        server.shutdown()

    bodies = [each["body"] for each in server.comments]
    assert bodies == [f"{marker}\nsecond", *["Coverage: 80%", marker] * 2]
