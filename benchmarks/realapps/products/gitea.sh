#!/bin/bash
# Gitea 1.25.5 on 127.0.0.1:9100, SQLite. Usage: gitea.sh install|init|start|stop|snapshot|restore|dump FILE
# It runs as "nobody" (Gitea does not run as root). Everything that could call out is off.
set -e
B=${B:?set B to a scratch folder that the user nobody can read}
D=$B/gitea-data
H=$(dirname "$(readlink -f "$0")")
as() { setpriv --reuid=65534 --regid=65534 --clear-groups env -i HOME=$D USER=nobody PATH=$B/gitea-env/bin:/usr/bin:/bin GITEA_WORK_DIR=$D "$@"; }
case ${1:-} in
install)
  micromamba create -y -p $B/gitea-env -c conda-forge gitea=1.25.5 ;;
init)
  mkdir -p $D
  cat > $D/app.ini <<INI
APP_NAME = Harbor Code
RUN_USER = nobody
RUN_MODE = prod
WORK_PATH = $D
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = 9100
ROOT_URL = http://127.0.0.1:9100/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = $D/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[openid]
ENABLE_OPENID_SIGNIN = false
ENABLE_OPENID_SIGNUP = false
[mailer]
ENABLED = false
[federation]
ENABLED = false
[log]
MODE = console
LEVEL = Info
INI
  chown -R 65534:65534 $D
  as gitea -c $D/app.ini migrate >/dev/null
  as gitea -c $D/app.ini admin user create --admin --username mara --password 'Harbor-qa-2026' --email mara@harbor.test --must-change-password=false
  "$H/gitea.sh" start
  python3 $H/gitea_seed.py
  "$H/gitea.sh" stop
  "$H/gitea.sh" snapshot ;;
start)
  cd $D; as sh -c "echo \$\$ > $D/pid; exec gitea -c $D/app.ini web" >> $B/gitea.log 2>&1 &
  for i in $(seq 90); do curl -sf -o /dev/null http://127.0.0.1:9100/api/healthz && exit 0; sleep 1; done; exit 1 ;;
stop)
  p=$(cat $D/pid)
  kill $p
  while kill -0 $p 2>/dev/null; do sleep .3; done
  rm $D/pid ;;
snapshot)
  rm -rf $D.seed
  cp -a $D $D.seed ;;
restore)
  rm -rf $D
  cp -a $D.seed $D ;;
dump) # each table's rows, and the repositories' refs as one more table
  as "$(command -v sqlite3)" -readonly $D/gitea.db .dump | python3 -c '
import json, pathlib, sqlite3, sys
db = sqlite3.connect(":memory:"); db.executescript(sys.stdin.read()); db.row_factory = sqlite3.Row
names = [row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = ?", ["table"])]
tables = {name: [dict(row) for row in db.execute(f"SELECT * FROM `{name}`")] for name in names}
root = pathlib.Path(sys.argv[1])
refs = [path for path in root.glob("*/*.git/refs/**/*") if path.is_file()]
tables["git refs"] = [{"id": str(path.relative_to(root)), "commit": path.read_text()} for path in refs]
json.dump(tables, sys.stdout, default=repr)' $D/data/gitea-repositories > "$2" ;;
*)
  sed -n "2s/.*Usage/Usage/p" "$H/gitea.sh" >&2
  exit 2 ;;
esac
