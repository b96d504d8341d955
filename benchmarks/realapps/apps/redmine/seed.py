"""The Redmine of a made-up freight software team. fill.rb makes its content."""

import os
from pathlib import Path

import seedkit

CODE = "/usr/share/redmine"
DATABASE = f"""
production:
  adapter: sqlite3
  database: {seedkit.DATA}/redmine.db
  pool: 8
  timeout: 20000
"""
CONFIGURATION = """
production:
  email_delivery:
    delivery_method: :test
  imagemagick_convert_command: /usr/bin/convert
  minimagick_font_path: /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
"""
# Debian spreads an instance over these.
FOLDERS = {name: f"/var/{name}/redmine" for name in ("lib", "cache", "log")} | {
    "etc": "/etc/redmine"
}
os.environ.update(RAILS_ENV="production", RAILS_SERVE_STATIC_FILES="1", REDMINE_LANG="en")


def mount():
    for ours, theirs in FOLDERS.items():
        seedkit.mount(ours, theirs)


def seed():
    seedkit.write("etc/default/database.yml", DATABASE)
    seedkit.write("etc/default/configuration.yml", CONFIGURATION)
    seedkit.write("etc/default/secret_key.txt", "made-up-for-a-throw-away-copy-0123456789")
    seedkit.run("cp", "-r", FOLDERS["lib"], "lib")
    for folder in ("cache/default/tmp", "cache/default/plugin_assets", "log/default"):
        Path(folder).mkdir(parents=True)
    mount()
    seedkit.write("incoming/screen.png", seedkit.png((30, 90, 160), 800, 500))
    seedkit.write("incoming/Übersicht März.png", seedkit.png((220, 150, 20), 800, 500))
    seedkit.write("incoming/rates.csv", "country,rate\nDE,19\nFR,20\n")
    seedkit.write("incoming/server log.txt", "09:00 started\n09:02 invoice 17 sent\n")
    seedkit.run("ruby", Path(__file__).with_name("fill.rb"), cwd=CODE)


def serve():
    mount()
    puma = ("puma", "-e", "production", "-t", "6:6", "-b", f"tcp://{seedkit.ADDRESS}")
    seedkit.run(*seedkit.UNPRIVILEGED, *puma, cwd=CODE)


seedkit.main(seed, serve)
