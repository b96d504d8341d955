"""The real command, which meets a fault as it is about to open, rename or start something.

`python inject_fault.py FAULT PATTERN COUNT WORDS...`: the moment is the COUNT-th event whose name
and path match PATTERN. Python's audit hooks tell of them, so nothing of the product is replaced.
"""

import os
import re
import resource
import signal
import sys
import threading

from agent_test.cli.main import main

fault, pattern, count = sys.argv[1:4]
left = int(count)


def inject():
    if fault == "full":  # for this process alone: each file ends after so many bytes
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    else:
        whom, _, seconds = fault.partition("+")
        kill = (os.killpg if whom == "group" else os.kill, (os.getpid(), signal.SIGKILL))
        threading.Timer(float(seconds), *kill).start() if seconds else kill[0](*kill[1])


def on_audit_event(event, details):
    global left
    is_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if is_write or event in ("os.rename", "subprocess.Popen"):
        left -= (matches := bool(re.search(pattern, f"{event} {details[0]}")))
        if matches and not left:
            inject()


sys.addaudithook(on_audit_event)
del sys.argv[1:4]
main()
