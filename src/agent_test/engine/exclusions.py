"""Addresses that are no routes to test, and why."""

import re
from functools import lru_cache

from agent_test.browser.dev_servers import is_dev_tool
from agent_test.model.patterns import route_path, segments_of
from agent_test.model.traffic import Mode, Request
from agent_test.model.urls import origin_of
from agent_test.policy import Policy, judge_request
from agent_test.policy.login_form import is_sign_in_path

_FILE = re.compile(
    r"\.(csv|tsv|jsonl?|geojson|xml|ya?ml|txt|log|pdf|zip|gz|tar|xlsx?|docx?|ics|eml|rss|atom|db"
    r"|diff|patch|bundle"
    r"|sqlite3?|sql|blob|png|jpe?g|gif|svg|webp|ico|mp[34]|webm|css|m?js|woff2?)$",
    re.IGNORECASE,
)
_ERROR_PAGE = re.compile(r"^(/#)?(/errors?|/exception)?/(40[0134]|50[023])/?$")
_REMOTE_TOOL = re.compile(r"/(web-?ssh|novnc)(/|$)")
_MAX_SEGMENTS = 12

NOT_A_PAGE = "a file or data, not a page"


@lru_cache(maxsize=4096)  # each page has the links of the shared navigation again
def exclusion(url: str) -> str | None:
    if is_dev_tool(url):
        return "development tool"
    path = route_path(url)
    segments = segments_of(path)
    policy = Policy(origins=frozenset({origin_of(url)}))
    # A hash route is never requested, but its name says as much.
    plain = url.replace("/#/", "/").replace("#/", "/")
    verdict = judge_request(Request("GET", plain, "document"), policy, Mode.READ)
    if not verdict.allowed:
        return "signs out" if verdict.category == "sign-out" else "may change data when opened"
    if is_sign_in_path(url):
        return "sign-in page"
    if _FILE.search(path):
        return NOT_A_PAGE
    if _ERROR_PAGE.match(path):
        return "error page"
    if _REMOTE_TOOL.search(path):
        return "remote tool"
    if len(segments) > _MAX_SEGMENTS or any(segments.count(each) > 3 for each in segments):
        return "an endless chain of relative links"
    return None
