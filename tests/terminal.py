"""The command at a terminal that a test types into."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil


class Terminal:
    """Runs `python -m ARGUMENTS` on a pseudo-terminal. `screen` has what was read of it so far."""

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

    def interrupt(self, prompt):
        """Ctrl-C, once the command waits for its answer.

        Python does not notice a signal that comes just before a read until that read returns.
        """
        self.expect(prompt)
        process, asleep = psutil.Process(self.process.pid), 0
        while asleep < 3:
            time.sleep(0.02)
            asleep = asleep + 1 if process.status() == psutil.STATUS_SLEEPING else 0
        process.send_signal(signal.SIGINT)

    def exit_code(self):
        self.expect("FINAL-REPORT.md")
        return self.process.wait()
