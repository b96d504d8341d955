"""Recognises analytics and error reports: writes that no page depends on."""

import re
from typing import Any

from agent_test.policy.bodies import keys_of
from agent_test.policy.lexicon.names import word_set
from agent_test.policy.url_parts import UrlParts

_HOSTS = word_set(
    """google-analytics.com analytics.google.com googletagmanager.com doubleclick.net
    googleadservices.com googlesyndication.com sentry.io segment.io segmentapis.com mixpanel.com
    amplitude.com posthog.com hotjar.com hotjar.io fullstory.com logrocket.io lr-ingest.io
    lr-ingest.com heapanalytics.com datadoghq.com datadoghq.eu nr-data.net bugsnag.com rollbar.com
    honeybadger.io raygun.io trackjs.com clarity.ms bat.bing.com plausible.io usefathom.com
    umami.is matomo.cloud cloudflareinsights.com vercel-insights.com vercel-analytics.com
    rudderstack.com pendo.io mouseflow.com omtrdc.net mc.yandex.ru hm.baidu.com ads.linkedin.com
    applicationinsights.azure.com services.visualstudio.com events.launchdarkly.com
    track.hubspot.com"""
)
_PATHS = re.compile(
    r"/api/\d+/(envelope|store)/?$|/_vercel/(speed-)?insights/|/cdn-cgi/(rum|zaraz)|/[gj]/collect$"
    r"|/(matomo|piwik)\.php$|/v1/traces$|/ingest/(e|s|i/v0/e|batch)/?$|/api/auth/_log$"
    r"|/(analytics|telemetry|tracking)/(events?|track|collect|batch|page|identify|log)/?$"
    r"|/_{0,2}(telemetry|rum|web-?vitals|csp[-_]?(report|violation)s?|page[-_]?views?"
    r"|(client|frontend|browser|js)[-_]?(log|error|metric)s?)/?$|/__nextjs_\w*(log|telemetry)"
)
# A calendar has events and a shop has tracking, so these names need the body to agree.
_MAYBE = word_set("analytics track tracking collect metrics log logs beacon event events batch")
_TRACKER_KEYS = word_set("anonymousid distinctid useragent referrer writekey visitorid")


def is_telemetry(target: UrlParts, data: Any = None) -> bool:
    labels = target.host.split(".")
    if any(".".join(labels[start:]) in _HOSTS for start in range(len(labels))):
        return True
    if "browser-intake-" in target.host or target.parameter("sentry_key"):
        return True
    if _PATHS.search(target.path):
        return True
    if target.last not in _MAYBE:
        return False
    first = data[0] if isinstance(data, list) and data else data
    keys = keys_of(first)
    if keys & _TRACKER_KEYS or keys >= {"level", "message"}:
        return True
    if keys & {"event", "events", "eventname"} and not target.last.startswith(("event", "batch")):
        return True
    return bool(keys) and any(
        first.get(key) in ("pageview", "page_view", "$pageview")
        for key in ("event", "name", "type")
    )
