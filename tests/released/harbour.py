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

# A run on this app was interrupted in its last pass, between two buttons of the dialog.
BERTHS = ("north", "south", "east", "west", "inner", "outer", "ferry", "pilot", "tug", "fuel")
QUAY = {
    "/": page(
        "<button onclick=\"fetch('/api/crane')\">Crane</button>"
        "<button onclick=berths.showModal()>Berths</button><dialog id=berths><h2>Berths</h2>"
        + "".join(
            f"<button id={e} onclick=\"fetch('/api/{e}')\">The {e} berth</button>" for e in BERTHS
        )
        + "</dialog>"
    ),
    **{f"/api/{each}": Reply("{}", 200, "application/json") for each in ("crane", *BERTHS)},
}
