#!/bin/bash
# Directus 11.17.4 on 127.0.0.1:9110, PostgreSQL on 127.0.0.1:9111. Usage: install|init|start|stop|restore|dump FILE
# Not 12.x: without a licence key it ignores TELEMETRY=false. The `directus` command checks for updates, so cli/run.js is called.
# The marketplace and owner-report addresses point at the app itself, so nothing calls out (its Marketplace page then shows an error).
set -e
B=${B:?set B to a scratch folder that the user nobody can read}
D=$B/directus
P=$B/pg-data
H=$(dirname "$(readlink -f "$0")")
export PATH=$B/node-env/bin:$PATH
pg() { setpriv --reuid=65534 --regid=65534 --clear-groups env PGHOST=127.0.0.1 PGPORT=9111 PGUSER=qa "$@"; }
CLI="node node_modules/@directus/api/dist/cli/run.js"
pgup() { pg pg_ctl -D $P status >/dev/null || pg pg_ctl -s -w -D $P -l $P/log -o "-h 127.0.0.1 -p 9111 -k '' -c fsync=off" start; }
cd $B
case ${1:-} in
install)
  micromamba create -y -p $B/node-env -c conda-forge nodejs=22 postgresql
  mkdir -p $D
  cd $D
  npm init -y
  npm install directus@11.17.4 --ignore-scripts --no-audit --no-fund
  cd node_modules/isolated-vm
  LIBRARY_PATH=$B/node-env/lib CXXFLAGS="-O0 -g0 -I$B/node-env/include" ../.bin/node-gyp rebuild --release -j 2 --nodedir=$B/node-env ;;
init)
  mkdir -p $P $D/uploads $D/extensions
  chown 65534:65534 $P
  pg initdb -D $P -U qa -A trust -E UTF8 >/dev/null
  pgup
  pg createdb cms
  cat > $D/.env <<ENV
HOST=127.0.0.1
PORT=9110
PUBLIC_URL=http://127.0.0.1:9110
SECRET=made-up-for-a-throw-away-copy-0123456789
DB_CLIENT=pg
DB_HOST=127.0.0.1
DB_PORT=9111
DB_DATABASE=cms
DB_USER=qa
DB_PASSWORD=none
ADMIN_EMAIL=mara@example.com
ADMIN_PASSWORD=Harbor-qa-2026
TELEMETRY=false
TELEMETRY_URL=http://127.0.0.1:9110/off
COMPLIANCE_URL=http://127.0.0.1:9110/off
MARKETPLACE_REGISTRY=http://127.0.0.1:9110/off
PROJECT_OWNER=mara@example.com
EMAIL_VERIFY_SETUP=false
EMAIL_SENDMAIL_PATH=/bin/true
AI_ENABLED=false
MCP_ENABLED=false
PRESSURE_LIMITER_ENABLED=false
LOG_STYLE=raw
ENV
  (cd $D; $CLI bootstrap | tail -3)
  "$H/directus.sh" start
  python3 $H/directus_seed.py
  pg pg_dump cms > $B/directus-seed.sql
  cp -a $D/uploads $D/uploads.seed
  "$H/directus.sh" stop ;;
start)
  pgup
  cd $D
  $CLI start >> $B/directus.log 2>&1 & echo $! > $D/pid
  for i in $(seq 180); do curl -sf -o /dev/null http://127.0.0.1:9110/server/ping && exit 0; sleep 1; done; exit 1 ;;
stop)
  p=$(cat $D/pid)
  kill $p
  while kill -0 $p 2>/dev/null; do sleep .3; done
  rm $D/pid; pg pg_ctl -s -D $P -m fast stop ;;
restore)
  pgup
  pg dropdb -f cms
  pg createdb cms
  pg psql -q cms < $B/directus-seed.sql >/dev/null
  rm -rf $D/uploads
  cp -a $D/uploads.seed $D/uploads ;;
dump)
  pg psql -At cms > "$2" <<'SQL'
SELECT 'SELECT json_object_agg(name, rows) FROM (' || string_agg(
  format('SELECT %L AS name, coalesce(json_agg(t), ''[]'') AS rows FROM %I t', tablename, tablename), ' UNION ALL ') || ') tables'
FROM pg_tables WHERE schemaname = 'public' \gexec
SQL
;;
*)
  sed -n "2s/.*Usage/Usage/p" "$H/directus.sh" >&2
  exit 2 ;;
esac
