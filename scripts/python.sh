# Sourced by the launcher and the hooks. `find_python` sets $python to a command that really starts
# Python 3.9 or newer: on Windows, python3 is often a placeholder that only points to the Store.
# The hooks need no more than that, and environment.py goes on to a newer one.

find_python() {
    for python in python3 python "py -3" python3.14 python3.13 python3.12 python3.11; do
        $python -I -S -c 'import sys; sys.exit(sys.version_info < (3, 9))' \
            </dev/null >/dev/null 2>&1 && return 0
    done
    echo "agent-test needs Python 3.11 or newer, and found none on PATH. Install one." >&2
    return 1
}
