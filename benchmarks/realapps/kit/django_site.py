"""Runs a Django project with the app's own Python, behind gunicorn."""

import importlib
import os

from seedkit import ADDRESS, run


def use(settings: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = settings


def manage(*commands: str) -> None:
    importlib.import_module("django").setup()
    for command in commands:
        importlib.import_module("django.core.management").call_command(*command.split())


def serve(application: str = "django.core.wsgi:get_wsgi_application()") -> None:
    run("gunicorn", "--bind", ADDRESS, "--preload", "--workers=2", "--threads=4", application)
