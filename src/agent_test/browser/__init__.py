"""The guarded browser: the only package that imports Playwright.

Start from `guarded.open_launcher` and `tab.Tab.perform`. Beneath those, each subpackage uses only
the ones after it: `page` acts on a page and reads it, `events` collects what the page does,
`launch` starts browsers, and `network` holds the firewall.
"""
