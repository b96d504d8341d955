#!/bin/sh
# The hook for the end of a turn, and for the start and end of a subagent. It runs in every
# conversation, so it starts Python only for one that `agent-test next` has marked. Whatever goes
# wrong here lets the conversation stop.

for state in "$AGENT_TEST_STATE_DIR" "${XDG_STATE_HOME:-$HOME/.local/state}/agent-test" \
    "$HOME/Library/Application Support/agent-test" "$LOCALAPPDATA/agent-test"; do
    for mark in "$state"/unattended/*.json; do
        [ -f "$mark" ] || continue
        event=${event:-$(cat)}
        name=${mark##*/}
        case $event in
        *"\"${name%.json}\""*)
            . "${0%unattended.sh}../scripts/python.sh"
            find_python && printf '%s' "$event" | $python -I -S "${0%.sh}.py" 2>/dev/null
            exit 0
            ;;
        esac
    done
done
exit 0
