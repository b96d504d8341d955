"""The command at a terminal that a test types into."""

import os
import subprocess
import sys
from pathlib import Path


class Terminal:
    def __init__(self, *arguments, cwd=Path(__file__).parents[1], **environment):
        self._master, slave = os.openpty()
        self.screen = self._unread = ""
        self.process = subprocess.Popen(
            [sys.executable, "-m", *arguments],
            cwd=cwd,
            env=os.environ | {"TERM": "xterm"} | environment,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def expect(self, text):
        while text not in self._unread:
            chunk = os.read(self._master, 4096).decode(errors="replace")
            assert chunk, self.screen
            self.screen += chunk
            self._unread += chunk
        self._unread = self._unread.partition(text)[2]

    def answer(self, prompt, text):
        self.expect(prompt)
        os.write(self._master, f"{text}\n".encode())

    def exit_code(self):
        self.expect("FINAL-REPORT.md")
        return self.process.wait()
