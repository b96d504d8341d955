"""The addresses in an app's sitemaps."""

import html
import re
import time

from agent_test.browser.tab import Tab
from agent_test.engine.site import Site
from agent_test.model.patterns import percent_encoded
from agent_test.model.urls import address_of

_MAX_FILES = 50
_MAX_ADDRESSES = 50_000  # the most that the sitemap protocol allows in one file
_MAX_MEGABYTES = 20  # of one file
_MAX_SECONDS = 30  # for all files
_LOCATION = re.compile(r"<loc>(?:\s*<!\[CDATA\[)?\s*([^<\s][^<]*?)(?:<|\]\]>)")


async def sitemap_urls(tab: Tab, site: Site, limits_hit: list[str]) -> list[str]:
    """`tab` shows a page of the app. A sitemap often names the production host; ours is meant."""
    deadline = time.monotonic() + _MAX_SECONDS

    async def read(file: str) -> str:
        seconds = min(site.limits.hang_seconds, max(deadline - time.monotonic(), 1))
        text, is_cut = await tab.fetch_text(site.origin + file, _MAX_MEGABYTES * 2**20, seconds)
        if is_cut:
            limits_hit.append(
                f"{site.masker.text(file)} was cut short: at most {_MAX_MEGABYTES} MB of it are "
                f"read, in {site.limits.hang_seconds:g} s (limits.hang_seconds)"
            )
        return text

    named = re.findall(r"(?im)^sitemap:\s*(\S+)", await read("/robots.txt"))
    files = list(
        dict.fromkeys([*map(address_of, named), "/sitemap.xml", f"{site.base}sitemap.xml"])
    )
    urls: list[str] = []
    for count, file in enumerate(files):  # an index adds to the list as it is read
        if count == _MAX_FILES:
            limits_hit.append(f"only {_MAX_FILES} sitemap files were read")
            break
        if len(urls) > _MAX_ADDRESSES:
            break
        if time.monotonic() > deadline:
            limits_hit.append(f"the sitemaps were read for only {_MAX_SECONDS} s")
            break
        text = await read(file)
        found = _LOCATION.findall(text)[: _MAX_ADDRESSES + 1]
        addresses = [percent_encoded(address_of(html.unescape(each.strip()))) for each in found]
        if "<sitemapindex" in text:
            known = set(files)
            files += [each for each in dict.fromkeys(addresses) if each not in known]
        else:
            urls += [site.origin + each for each in addresses]
    if len(urls) > _MAX_ADDRESSES:
        limits_hit.append(f"only {_MAX_ADDRESSES} addresses of the sitemaps were read")
    return urls[:_MAX_ADDRESSES]
