"""phpMyAdmin with its configuration storage, on the MariaDB databases of databases.sql."""

from pathlib import Path

import lamp
import seedkit

CODE = Path("/usr/share/phpmyadmin")
# What Debian's installer writes when it is allowed to set up the database.
STORAGE = """<?php
$dbname = 'phpmyadmin';
$dbuser = 'phpmyadmin';
$dbpass = 'made-up-for-the-storage';
"""
ACCOUNTS = """
CREATE USER phpmyadmin@localhost IDENTIFIED BY 'made-up-for-the-storage';
GRANT ALL ON phpmyadmin.* TO phpmyadmin@localhost;
CREATE USER mara@localhost IDENTIFIED BY 'Harbor-qa-2026';
GRANT ALL ON *.* TO mara@localhost WITH GRANT OPTION;
CREATE USER webshop@localhost IDENTIFIED BY 'made-up-for-the-shop';
GRANT SELECT, INSERT, UPDATE ON shop.* TO webshop@localhost;
"""


def seed():
    seedkit.run("cp", "-r", "/etc/phpmyadmin", "etc")
    seedkit.write("etc/config-db.php", STORAGE)
    seedkit.write("etc/conf.d/socket.php", f"<?php $cfg['Servers'][1]['socket'] = '{lamp.SOCKET}';")
    seedkit.write(
        "lib/blowfish_secret.inc.php", f"<?php $cfg['blowfish_secret'] = '{'made-up-' * 4}';"
    )
    Path("lib/tmp").mkdir()
    with lamp.mariadb():
        lamp.sql((CODE / "sql/create_tables.sql").read_text())
        picture = f"SET @picture = x'{seedkit.png((30, 90, 160), 40, 40).hex()}';"
        lamp.sql(picture + Path(__file__).with_name("databases.sql").read_text() + ACCOUNTS)


def serve():
    seedkit.mount("etc", "/etc/phpmyadmin")
    seedkit.mount("lib", "/var/lib/phpmyadmin")
    with lamp.mariadb():
        lamp.serve_php(CODE)


seedkit.main(seed, serve)
