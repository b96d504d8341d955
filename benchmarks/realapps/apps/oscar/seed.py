import contextlib
import importlib
import sqlite3

import django_site
import seedkit


def seed():
    django_site.manage("migrate -v0", "collectstatic --noinput -v0")
    importlib.import_module("bookshop.fill")
    django_site.manage("rebuild_index --noinput -v0")


def serve():
    with contextlib.closing(sqlite3.connect("db.sqlite3")) as db, db:
        db.execute("UPDATE django_site SET domain = ?", [seedkit.ADDRESS])
    django_site.serve()


django_site.use("bookshop.settings")
seedkit.main(seed, serve)
