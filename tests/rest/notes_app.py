"""An API with no start page, which opens its database only to answer. Arguments: PORT [FILE]"""

import json
import os
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

DATABASE = sys.argv[2] if sys.argv[2:] else os.environ["DATABASE_URL"].removeprefix("sqlite:///")
ANSWERS = {"responses": {"200": {"description": ""}}}
TAKES = {"requestBody": {"content": {"application/json": {"schema": {"enum": [{"text": "a"}]}}}}}
SCHEMA = {
    "openapi": "3.0.3",
    "info": {"title": "", "version": ""},
    "paths": {"/notes": {"get": ANSWERS, "post": ANSWERS | TAKES}},
}


class Notes(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/notes":
            self.answer(200, self.ask("select text from notes"))
        else:
            self.answer(200 if self.path == "/openapi.json" else 404, SCHEMA)

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.answer(200, self.ask("insert into notes values ('new')"))

    def ask(self, statement):
        with sqlite3.connect(DATABASE) as connection:
            rows = connection.execute(statement).fetchall()
        connection.close()
        return rows

    def answer(self, status, data):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(data if status == 200 else {}).encode())


HTTPServer(("127.0.0.1", int(sys.argv[1])), Notes).serve_forever()
