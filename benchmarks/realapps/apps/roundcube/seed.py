"""One mailbox in Dovecot, and its owner's contacts and settings."""

import contextlib
import imaplib
import socket
import sqlite3
from pathlib import Path

import lamp
import letters
import seedkit

DOVECOT = """
protocols = imap
listen = 127.0.0.1
ssl = no
base_dir = /run/dovecot
state_dir = /run/dovecot-state
log_path = /run/app/dovecot.log
mail_location = maildir:/run/app/mail
passdb {
  driver = passwd-file
  args = /run/app/accounts
}
userdb {
  driver = static
  args = uid=nobody gid=nogroup home=/run/app/mail
}
protocol imap {
  mail_max_userip_connections = 50
}
"""
CONFIG = """<?php
$config['db_dsnw'] = 'sqlite:////run/app/roundcube.db?mode=0646';
$config['imap_host'] = '127.0.0.1:143';
$config['smtp_host'] = '127.0.0.1:25';
$config['des_key'] = 'made-up-for-a-benchmark!';
$config['log_dir'] = '/run/app/logs';
$config['temp_dir'] = '/run/app/temp';
$config['session_lifetime'] = 120;
$config['enable_spellcheck'] = false;
$config['plugins'] = ['archive', 'zipdownload'];
$config['archive_mbox'] = 'Archive';
"""
SCHEMA = Path("/usr/share/dbconfig-common/data/roundcube/install/sqlite3")


def add_owner(db):
    def add(table, **row):
        marks = ", ".join("?" * len(row))
        db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])

    preferences = 'a:1:{s:11:"client_hash";s:16:"0123456789abcdef";}'
    owner = {"username": letters.OWNER, "mail_host": "127.0.0.1", "language": "en_US"}
    add("users", **owner, created="2024-01-08 09:00:00", preferences=preferences)
    add("identities", user_id=1, standard=1, name="Ada Marsh", email=letters.OWNER, signature="Ada")
    add("identities", user_id=1, name="Harbour office", email="office@example.test")
    add("responses", user_id=1, name="Thanks", data="Thank you, I will reply this week.")
    for name in ("Crew", "Café regulars"):
        add("contactgroups", user_id=1, name=name)
    for number in range(56):
        first, last, email = letters.person(number)
        name = f"{first} {last}"
        lines = (f"N:{last};{first};;;", f"FN:{name}", f"EMAIL;TYPE=WORK:{email}")
        card = "\r\n".join(("BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD"))
        names = {"name": name, "firstname": first, "surname": last}
        add(
            "contacts",
            user_id=1,
            **names,
            email=email,
            vcard=card,
            words=f" {name} {email}".lower(),
        )
        if number < 12:
            add("contactgroupmembers", contactgroup_id=1 + number % 2, contact_id=1 + number)


def seed():
    seedkit.write("dovecot.conf", DOVECOT)
    seedkit.write("accounts", f"{letters.OWNER}:{{PLAIN}}demo-pass-123\n")
    seedkit.write("config.inc.php", CONFIG)
    for folder in ("logs", "temp"):
        (seedkit.DATA / folder).mkdir()
    letters.fill(seedkit.DATA / "mail")
    seedkit.run("chown", "-R", "nobody:nogroup", "mail")
    with contextlib.closing(sqlite3.connect("roundcube.db")) as db, db:
        db.executescript(SCHEMA.read_text())
        add_owner(db)


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", imaplib.IMAP4_PORT)) == 0


def index_folders():
    """Of two sessions that open a folder for the first time, one may find it empty."""
    with imaplib.IMAP4("127.0.0.1") as imap:
        imap.login(letters.OWNER, "demo-pass-123")
        for folder in letters.FOLDERS:
            imap.select(folder or "INBOX")


def serve():
    seedkit.mount("config.inc.php", "/etc/roundcube/config.inc.php")
    dovecot = ("dovecot", "-F", "-c", seedkit.DATA / "dovecot.conf")
    with seedkit.running(*dovecot, ready=is_listening):
        index_folders()
        lamp.serve_php("/var/lib/roundcube/public_html")


seedkit.main(seed, serve)
