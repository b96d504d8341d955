"""Tells plain files, which cannot change anything, from endpoints."""

import re

from agent_test.model.traffic import Resource
from agent_test.policy.lexicon.names import word_set
from agent_test.policy.url_parts import UrlParts, may_be_id

_ASSETS = word_set(
    """css scss sass less styl svg png jpg jpeg gif webp avif ico bmp woff woff2 ttf otf eot wasm
    map mp3 mp4 webm ogg wav webmanifest mjs cjs jsx ts tsx mts vue svelte astro"""
)
_BUILD_FOLDERS = re.compile(
    r"/(_next/static|_next/image|_nuxt|_astro|_app/immutable|node_modules|@vite|@id|@fs)(/|$)"
    r"|\.hot-update\.json$|^/(lazy-compilation-using-|__webpack_hmr|__vite_ping)"
)
# Rails answers `/items/7/delete.js` and `.json` from a controller, so for these types only the
# folder tells a file from an endpoint.
_FOLDERS = {
    "js": word_set("static assets js scripts src dist build chunks vendor"),
    "json": word_set("static locales locale i18n lang translations"),
    "html": word_set("static assets partials templates views components"),
}


def is_plain_file(target: UrlParts, resource: Resource) -> bool:
    if resource in ("document", "frame", "beacon"):
        return False
    _, dot, ending = target.last.lower().rpartition(".")
    if (dot and ending in _ASSETS) or _BUILD_FOLDERS.search(target.path):
        return True
    if not dot or ending not in _FOLDERS:
        return False
    folders = target.segments[:-1]
    of_a_record = bool(folders) and may_be_id(folders[-1])
    in_folder = "api" not in folders and not _FOLDERS[ending].isdisjoint(folders)
    if resource == "script" or (resource == "other" and ending == "js"):
        return in_folder or not of_a_record
    return in_folder and not of_a_record


def is_code(target: UrlParts, resource: Resource) -> bool:
    """Whether it is a script, style sheet or font, even one made on request. JSONP is data."""
    jsonp = any(key.lower() in ("callback", "jsonp", "cb") for key, _ in target.query)
    return resource in ("script", "style", "font") and not jsonp
