"""What the first load of an address may show: that it is a file or a redirect, and no route."""

from agent_test.checks.flaws import got_an_http_error
from agent_test.engine.exclusions import NOT_A_PAGE
from agent_test.engine.site import Site
from agent_test.model.observation import Observation
from agent_test.policy.login_form import is_sign_in_page


def why_no_route(seen: Observation, url: str, site: Site) -> str | None:
    page = seen.after
    if seen.died or got_an_http_error(seen):
        return None  # a broken route is still one, and the sweep reports it
    stop = next((stop for stop in seen.stops if stop.navigation), None)
    # A page with nothing to use may be there only to send the browser on.
    if stop and (left_the_page_as_it_was(seen) or not page.controls):
        return f"redirects to where the run may not go: {stop.request.reason}"
    if left_the_page_as_it_was(seen):
        return NOT_A_PAGE if any(each.status == 200 for each in seen.documents) else None
    if not page.url.startswith("http") or len(seen.documents) > 8:
        return None
    if not page.is_html:
        return NOT_A_PAGE
    if is_sign_in_page(page):
        return "asks for a sign-in"
    if site.patterns.key(page.url) != site.patterns.key(url):
        return f"redirects to {site.patterns.pattern(page.url)}"
    return None


def left_the_page_as_it_was(load: Observation) -> bool:
    """As a download does."""
    return load.after.document == load.before.document and not load.in_app
