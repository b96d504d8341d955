"""Reads the short labels, with their translations, out of a wheel or an npm archive."""

import json
import re
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polib

from agent_test.model.text import split_words
from agent_test.policy.lexicon.grammar import joined, language_of

# English label -> language -> its translations, all as lower-case words.
Labels = dict[str, dict[str, set[str]]]

_GETTEXT = re.compile(r"/(\w+)/LC_MESSAGES/[^/]+\.[pm]o$")
# The npm packages give each text under a key, in a script or in JSON.
_KEYED = re.compile(r"^package/(?:.+/lang|dist/languages|locales)/([\w-]+)\.js(?:on)?$")
_SCRIPT_ENTRY = re.compile(r"^ {4}(\w+): \{|^ {8}(\w+): '([^'\\]+)',$", re.M)
_MARKUP = re.compile(r"%\(\w+\)\w|%\d%?|%[sd]|\{+[^}]*\}+|<[^>]*>")


def labels_in(archive: Path) -> Labels:
    labels: Labels = defaultdict(lambda: defaultdict(set))
    for language, english, translated in _messages(archive):
        source, target = (split_words(_MARKUP.sub(" ", each)) for each in (english, translated))
        if 0 < len(source) <= 5 and 0 < len(target) <= 7 and source != target:
            labels[" ".join(source)][language].add(joined(target))
    return {english: dict(translations) for english, translations in labels.items()}


def files_in(archive: Path, wanted: re.Pattern[str]) -> dict[str, bytes]:
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist() if wanted.search(name)}
    with tarfile.open(archive) as package:
        files = ((each.name, package.extractfile(each)) for each in package)
        return {name: file.read() for name, file in files if file and wanted.search(name)}


def _messages(archive: Path) -> Iterator[tuple[str, str, str]]:
    catalogues = files_in(archive, _GETTEXT)
    for name, content in catalogues.items():
        language = language_of(_GETTEXT.findall(name)[0])
        is_also_compiled = name.endswith(".po") and f"{name[:-2]}mo" in catalogues
        if language not in ("", "en") and not is_also_compiled:
            for entry in _entries(content, name):
                yield language, entry.msgid, entry.msgstr or entry.msgstr_plural.get(0, "")
    scripts = {_KEYED.findall(name)[0]: text for name, text in files_in(archive, _KEYED).items()}
    english = _keyed(scripts.get("en", b""))
    for tag, content in scripts.items():
        if (language := language_of(tag)) not in ("", "en"):
            texts = _keyed(content)
            yield from ((language, english[key], texts[key]) for key in texts if key in english)


def _entries(content: bytes, name: str) -> list[polib.POEntry]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "catalogue")
        path.write_bytes(content)
        try:
            if name.endswith(".mo"):
                return list(polib.mofile(str(path)))
            return polib.pofile(str(path)).translated_entries()
        except (OSError, UnicodeDecodeError) as error:
            print(f"Left out {name}: {error}")
            return []


def _keyed(script: bytes) -> dict[str, str]:
    if script.startswith(b"{"):
        return dict(json.loads(script))
    texts, section = {}, ""
    for opened, key, text in _SCRIPT_ENTRY.findall(script.decode()):
        section = opened or section
        if key:
            texts[f"{section}.{key}"] = text
    return texts
