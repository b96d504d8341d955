"""The addresses in an app's sitemaps."""

import html
import re

from agent_test.browser.tab import Tab
from agent_test.core.urls import address_of
from agent_test.explore.site import Site

_MOST_FILES = 50
_MOST_ADDRESSES = 50_000  # the most that the sitemap protocol allows in one file


async def sitemap_urls(tab: Tab, site: Site, limits_hit: list[str]) -> list[str]:
    """`tab` shows a page of the app. A sitemap often names the production host; ours is meant."""
    robots = await tab.fetch_text(f"{site.origin}/robots.txt")
    named = re.findall(r"(?im)^sitemap:\s*(\S+)", robots)
    files = list(
        dict.fromkeys([*map(address_of, named), "/sitemap.xml", f"{site.base}sitemap.xml"])
    )
    urls: list[str] = []
    for count, file in enumerate(files):  # an index adds to the list as it is read
        if count == _MOST_FILES:
            limits_hit.append(f"only {_MOST_FILES} sitemap files were read")
            break
        text = await tab.fetch_text(site.origin + file)
        found = re.findall(r"<loc>\s*(?:<!\[CDATA\[)?([^<\s\]]+)", text)
        addresses = [address_of(html.unescape(each)) for each in found]
        if "<sitemapindex" in text:
            files += [each for each in addresses if each not in files]
        else:
            urls += [site.origin + each for each in addresses]
    if len(urls) > _MOST_ADDRESSES:
        limits_hit.append(f"only {_MOST_ADDRESSES} addresses of the sitemaps were read")
    return urls[:_MOST_ADDRESSES]
