import importlib
import os

import django_site
import seedkit


def seed():
    django_site.manage("migrate -v0")
    importlib.import_module("fill")


os.environ.update(
    PRETALX_DATA_DIR=str(seedkit.DATA),
    PRETALX_SITE_URL=seedkit.URL,
    PRETALX_FILESYSTEM_STATIC=str(seedkit.HOME / "static"),
)
django_site.use("pretalx.settings")
seedkit.main(seed, lambda: django_site.serve("with_media:application"))
