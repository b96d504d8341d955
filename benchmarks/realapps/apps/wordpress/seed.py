"""The WordPress site of a made-up sailing club. fill.php makes its content."""

from pathlib import Path

import lamp
import seedkit

CODE = "/usr/share/wordpress"
CONFIG = f"""<?php
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{lamp.SOCKET}');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', 'http://127.0.0.1:' . getenv('APP_PORT'));
define('WP_SITEURL', WP_HOME);
define('WP_CONTENT_DIR', '{seedkit.DATA}/content');
define('FS_METHOD', 'direct');
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISALLOW_FILE_MODS', true);
"""
RULES = f"""
location / {{ try_files $uri $uri/ /index.php?$args; }}
location /wp-content/ {{ alias {seedkit.DATA}/content/; }}
"""
PICTURES = {
    "regatta": (30, 90, 160),
    "clubhouse": (220, 150, 20),
    "jollenhafen-süd": (20, 140, 110),
    "buoy": (200, 50, 50),
    "slipway": (110, 110, 120),
}


def seed():
    seedkit.write("etc/config-default.php", CONFIG)
    seedkit.run("cp", "/etc/wordpress/htaccess", "etc")
    seedkit.mount("etc", "/etc/wordpress")
    seedkit.run("cp", "-rL", f"{CODE}/wp-content", "content")
    for name, color in PICTURES.items():
        seedkit.write(f"incoming/{name}.png", seedkit.png(color, 1200, 800))
    seedkit.write("incoming/mooring-fees.csv", "length,fee\n6,240\n9,410\n")
    with lamp.mariadb():
        lamp.sql("CREATE DATABASE wordpress")
        for step in ("install", "fill"):
            seedkit.run("php", Path(__file__).with_name("fill.php"), step)
    seedkit.write("seeded-at", seedkit.URL)


def serve():
    seedkit.mount("etc", "/etc/wordpress")
    old, new = Path("seeded-at").read_text(), seedkit.URL
    with lamp.mariadb():
        lamp.sql(f"""
            USE wordpress;
            UPDATE wp_posts SET guid = REPLACE(guid, '{old}', '{new}'),
                post_content = REPLACE(post_content, '{old}', '{new}');
            UPDATE wp_users SET user_url = REPLACE(user_url, '{old}', '{new}');
            UPDATE wp_options SET option_value = '{new}' WHERE option_value = '{old}';
        """)
        lamp.serve_php(CODE, RULES)


seedkit.main(seed, serve)
