"""The app that the stored files were made from."""

from tests.site_kit import Reply, page

HARBOUR = {
    "/": page(
        "<a href=/tides>Tides</a> <button onclick=about.showModal()>About</button>"
        "<dialog id=about><h2>About the harbour</h2>"
        "<button onclick=about.close()>Close</button></dialog>"
    ),
    "/tides": page("<button onclick=\"fetch('/api/tides')\">Forecast</button>", title="Tides"),
    "/api/tides": Reply("{}", 500, "application/json"),
}
