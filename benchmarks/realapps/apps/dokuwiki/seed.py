"""The DokuWiki handbook of a made-up harbor office. fill.php makes its pages."""

from pathlib import Path
from zipfile import ZipFile

import lamp
import seedkit

CODE = "/usr/share/dokuwiki"
FOLDERS = {"etc": "/etc/dokuwiki", "lib": "/var/lib/dokuwiki"}
SETTINGS = """<?php
$conf['title'] = 'Harbor Handbook';
$conf['license'] = 'cc-by-sa';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['useheading'] = 'navigation';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
"""
PICTURES = {"quay": (30, 90, 160), "crane": (220, 150, 20), "ferry": (20, 140, 110)}


def mount():
    for ours, theirs in FOLDERS.items():
        seedkit.mount(ours, theirs)


def seed():
    for ours, theirs in FOLDERS.items():
        seedkit.run("cp", "-r", theirs, ours)
    mount()
    seedkit.write("etc/local.php", SETTINGS)
    seedkit.write("lib/acl/users.auth.php", "")
    for name, color in PICTURES.items():
        seedkit.write(f"incoming/{name}.png", seedkit.png(color, 800, 500))
    with ZipFile("incoming/forms.zip", "w") as archive:
        archive.writestr("berth-request.txt", "Name:\nBerth:\n")
    seedkit.run("php", Path(__file__).with_name("fill.php"))
    seedkit.run("php", f"{CODE}/bin/indexer.php", "-q")


def serve():
    mount()
    lamp.serve_php(CODE)


seedkit.main(seed, serve)
