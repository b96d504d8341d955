#!/bin/sh
# The Stop hook. It runs at the end of every turn of every conversation, so it starts Python only
# for one that `agent-test next` has marked. Whatever goes wrong here lets the conversation stop.

for state in "$AGENT_TEST_STATE_DIR" "${XDG_STATE_HOME:-$HOME/.local/state}/agent-test" \
    "$HOME/Library/Application Support/agent-test" "$LOCALAPPDATA/agent-test"; do
    for mark in "$state"/unattended/*.json; do
        [ -f "$mark" ] || continue
        event=${event:-$(cat)}
        name=${mark##*/}
        case $event in
        *"\"${name%.json}\""*)
            printf '%s' "$event" | python3 -I -S "${0%stop.sh}stop.py" 2>/dev/null
            exit 0
            ;;
        esac
    done
done
exit 0
