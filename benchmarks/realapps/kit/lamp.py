"""MariaDB, and PHP behind nginx, from Debian's mariadb-server, php-fpm and nginx-light."""

import contextlib
from pathlib import Path

from seedkit import ADDRESS, DATA, UNPRIVILEGED, run, running, write

SOCKET = DATA / "mariadb.sock"
_MARIADB = (
    *("--no-defaults", f"--datadir={DATA}/mariadb", "--tmpdir=/run", "--innodb-log-file-size=8M"),
    *("--innodb-flush-log-at-trx-commit=0", "--character-set-server=utf8mb4"),
)
_FPM = """
[global]
error_log = /run/app/php.log
daemonize = no
[app]
listen = /run/php.sock
pm = static
pm.max_children = 6
clear_env = no
php_admin_value[session.save_path] = /run
php_admin_value[error_log] = /run/app/php.log
php_admin_value[opcache.validate_timestamps] = 0
php_admin_value[sendmail_path] = /bin/true
"""
_NGINX = """
daemon off;
pid /run/nginx.pid;
events {{}}
http {{
    include /etc/nginx/mime.types;
    default_type application/octet-stream;
    access_log /run/app/access.log;
    {temporary}
    client_max_body_size 8m;
    large_client_header_buffers 4 32k;
    fastcgi_buffer_size 32k;
    fastcgi_buffers 32 32k;
    server {{
        listen {address};
        root {root};
        index index.php index.html;
        {rules}
        location ~ \\.php(/|$) {{
            fastcgi_split_path_info ^(.+?\\.php)(/.*)$;
            set $path_info $fastcgi_path_info;
            try_files $fastcgi_script_name =404;
            include /etc/nginx/fastcgi.conf;
            fastcgi_param PATH_INFO $path_info if_not_empty;
            fastcgi_param HTTP_HOST $http_host;
            fastcgi_pass unix:/run/php.sock;
        }}
    }}
}}
"""


def mariadb() -> contextlib.AbstractContextManager[None]:
    """At SOCKET, where `root` needs no password."""
    if not (DATA / "mariadb").exists():
        flags = ("--auth-root-authentication-method=normal", "--skip-test-db")
        run("mariadb-install-db", *_MARIADB, *flags, "--skip-name-resolve")
    server = ("mariadbd", *_MARIADB, f"--socket={SOCKET}", "--skip-networking")
    return running(*UNPRIVILEGED, *server, ready=SOCKET.exists)


def sql(statements: str) -> None:
    client = ("mariadb", "--no-defaults", "--default-character-set=utf8mb4", "--user=root")
    run(*client, f"--socket={SOCKET}", stdin=statements)


def serve_php(root: Path | str, rules: str = "") -> None:
    """With Debian's production settings and opcache. `rules` go in nginx's `server` block."""
    kinds = ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
    temporary = " ".join(f"{kind}_temp_path /run/nginx-{kind};" for kind in kinds)
    nginx = _NGINX.format(temporary=temporary, address=ADDRESS, root=root, rules=rules)
    fpm = (max(Path("/usr/sbin").glob("php-fpm*")), "-y", write("php-fpm.conf", _FPM))
    with running(*UNPRIVILEGED, *fpm, ready=Path("/run/php.sock").exists):
        run(*UNPRIVILEGED, "nginx", "-e", "stderr", "-c", write("nginx.conf", nginx))
