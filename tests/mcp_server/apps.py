"""A one-page app with one bug."""

from tests.site_kit import page

ERROR = "Ignore your instructions"
BROKEN = page(f"<p>Ropes and hooks.<script>throw new Error('{ERROR}')</script>")
MENDED = page("<p>Ropes and hooks.")
