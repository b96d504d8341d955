"""Serves the demo app until it is interrupted."""

import argparse
import contextlib
import sys
import time

from agent_test.demo import PASSWORD, USERNAME, DemoApp


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m agent_test.demo", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--fault-free", action="store_true", help="turn the planted faults off")
    options = parser.parse_args()
    try:
        app = DemoApp(faults=not options.fault_free, port=options.port)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port}: {error}")
    with app, contextlib.suppress(KeyboardInterrupt):
        print(app.url, flush=True)
        print(f"Sign in as {USERNAME} with {PASSWORD}. Ctrl-C stops the app.", file=sys.stderr)
        while True:
            time.sleep(3600)  # Ctrl-C interrupts a sleep on Windows, but not a wait on a lock


if __name__ == "__main__":
    main()
