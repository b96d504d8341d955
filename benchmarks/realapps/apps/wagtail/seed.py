import contextlib
import importlib
import sqlite3
import sys

import django_site
import seedkit


def seed():
    seedkit.write("journal_migrations/__init__.py", "")
    sys.path.append(str(seedkit.DATA))
    django_site.manage("makemigrations journal -v0", "migrate -v0", "collectstatic --noinput -v0")
    importlib.import_module("journal.fill")


def serve():
    with contextlib.closing(sqlite3.connect("db.sqlite3")) as db, db:
        db.execute("UPDATE wagtailcore_site SET port = ?", [seedkit.PORT])
    django_site.serve()


django_site.use("journal.settings")
seedkit.main(seed, serve)
