#!/bin/bash
# Runs agent-test on a product with only its address and credentials, and prints what changed in
# the product's database. The product must be installed and seeded: see README.md.
#
#     B=FOLDER measure.sh gitea|directus [flags of `agent-test run`]
#
# The results go to $B/out-PRODUCT. $AGENT_TEST is the command to run (default: this checkout's).
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
: "${B:?set B to the folder in which the products are installed}"
product=${1:-}
case $product in
  gitea) url=http://127.0.0.1:9100 user=mara ;;
  directus) url=http://127.0.0.1:9110 user=mara@example.com ;;
  *) echo "Usage: measure.sh gitea|directus [flags of agent-test run]" >&2; exit 2 ;;
esac
shift
if curl -s -o /dev/null "$url"; then
  echo "Something answers at $url already. Stop it first: $product.sh stop" >&2; exit 2
fi

out=$B/out-$product
control=$here/$product.sh
rm -rf "$out"; mkdir -p "$out"; cd "$out"
"$control" restore
trap '"$control" stop' EXIT
"$control" start
"$control" dump "$out/before.json"
code=0
AGENT_TEST_USERNAME=$user AGENT_TEST_PASSWORD=Harbor-qa-2026 \
  ${AGENT_TEST:-python3 $here/../../../scripts/agent-test} \
  run "$url" --yes --no-model --out "$out" "$@" || code=$?
echo "Exit code $code after $SECONDS s."
"$control" dump "$out/after.json"
python3 "$here/changes.py" before.json after.json | tee changes.txt
