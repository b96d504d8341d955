#!/bin/sh
# The PreToolUse hook. It runs before every tool call of every conversation, so it starts Python
# only for our own agents and launcher: the user's calls must pass even on a machine that has none.

# A subshell each, so that Python is looked for only where the user's own shell would find it.
utility() (PATH=$PATH:/usr/bin:/bin && "$@")
call=$(utility cat) || exit 2

# -I keeps the project's modules and PYTHON* variables out.
judge() (
    . "${0%guard.sh}../scripts/python.sh"
    find_python && printf '%s' "$call" | $python -I -S "${0%.sh}.py"
)

# Inside a JSON string every quote is escaped, so no command or file's text can match these.
case $call in
*'"agent_type":"agent-test:'* | *'"agent_type": "agent-test:'*)
    # Only exit code 2 blocks the call.
    judge && exit 0
    echo "agent-test: the guard could not judge this call, so it is refused." >&2
    exit 2
    ;;
*'"command"'*agent[-_]test*) ;;
*) exit 0 ;;
esac

# The command alone, without the quotes and escapes that could split a word.
line=$(printf '%s' "$call" | LC_ALL=C utility sed -nE '/.*"command": *"(([^"\\]|\\.)*)".*/ {
    s//\1/
    s/\\\\\\n//g
    s/\\\\//g
    s/\\[nt]/ /g
    s/[\\"'\'']//g
    s/[.]exe / /g
    s/  +/ /g
    p
}')

case $line in
*--safe-to-mutate* | *--confirm-writes*) risk="lets the test change data in the app" ;;
*--sandbox*) risk="starts the app on a copy of its database, and lets the test write" ;;
*--allow-read*) risk="saves a rule that lets a stopped request through" ;;
*--start' '* | *--start=*) risk="runs another command, to start the app" ;;
*scripts/agent-test' '*--json*)
    judge 2>/dev/null # it may continue this conversation's run
    exit 0
    ;;
*) exit 0 ;;
esac

# Our name is followed by a subcommand, or may be reached through a variable.
case $line in
*agent[-_]test' '[a-z]* | *agent[-_]test*'$'*)
    echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask",' \
        '"permissionDecisionReason": "agent-test: this command '"$risk"'."}}'
    ;;
esac
exit 0
