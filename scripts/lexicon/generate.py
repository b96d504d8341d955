"""Writes the lexicon's table from the packages that SOURCES.md, beside the table, pins.

    pip install -e . polib==1.2.0 anyascii==0.3.3
    python scripts/lexicon/generate.py DOWNLOAD_FOLDER

Translators have already told commands from names: "Archive" became an infinitive in Spanish or
Russian where it is a button, and a noun where it is a list. That grades each English verb, and
the same labels then show which word stands for it in every other language.
"""

import gzip
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from anyascii import anyascii
from catalogues import Labels, files_in, labels_in

from agent_test.policy.lexicon import vocabulary
from agent_test.policy.lexicon.grammar import INFINITIVES, SIDES, edges, is_unspaced
from agent_test.policy.lexicon.table import TABLE, Grade
from agent_test.policy.lexicon.verbs import listed

_PIN = re.compile(r"^\| (PyPI|npm) \| `([^`]+)` \| ([^ |]+) \|", re.M)
_VOTERS = ("es", "pt", "fr", "ru", "uk", "cs")
# Verbs whose particle changes what they mean.
_PHRASAL = re.compile(r"(log|sign) (in|out|on|off|up)\b|check out\b|set up\b|back up\b")
_DERIVED = re.compile(r"(?:un|re|de|up|down)(\w{3,})")
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_WORDNET_WEIGHT = 3  # as many labels


@dataclass(frozen=True)
class Label:
    english: str
    translations: dict[str, set[str]]
    commands: bool

    @property
    def verb(self) -> str:
        phrasal = _PHRASAL.match(self.english)
        return phrasal[0] if phrasal else self.english.split()[0]


@dataclass(frozen=True)
class WordNet:
    verb_share: dict[str, float]  # of every word
    common: set[str]  # seen in its tagged corpus, other than as a verb


def download(folder: Path) -> list[Path]:
    archives = []
    for registry, name, version in _PIN.findall(TABLE.with_name("SOURCES.md").read_text()):
        place = folder / f"{name.replace('/', '-')}-{version}"
        place.mkdir(parents=True, exist_ok=True)
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        python = "2.7" if name == "sentry" else "3.13"
        command = (
            [*pip, "--python-version", python, f"{name}=={version}"]
            if registry == "PyPI"
            else ["npm", "pack", f"{name}@{version}"]
        )
        if not any(place.iterdir()):
            subprocess.run(command, cwd=place, check=True)
        archives += place.iterdir()
    return archives


def read_wordnet(archive: Path) -> WordNet:
    [senses] = files_in(archive, re.compile(r"/index\.sense$")).values()
    uses: Counter[str] = Counter()
    as_verb: Counter[str] = Counter()
    common = set()
    for word, kind, count in re.findall(r"^([a-z]+)%(\d)\S+ \d+ \d+ (\d+)", senses.decode(), re.M):
        uses[word] += int(count) + 1
        if kind == "2":
            as_verb[word] += int(count) + 1
        elif int(count):
            common.add(word)
    return WordNet({word: as_verb[word] / uses[word] for word in uses}, common)


def judged(catalogues: list[Labels], wordnet: WordNet) -> list[Label]:
    """The labels of which it can be told whether they command."""
    labels = []
    for english, translations in (item for each in catalogues for item in each.items()):
        first = english.split()[0]
        votes = [
            any(INFINITIVES[language].fullmatch(text.split()[0]) for text in translations[language])
            for language in _VOTERS
            if language in translations
        ]
        if not _may_be_verb(first, wordnet):
            labels.append(Label(english, translations, commands=False))
        elif votes:
            labels.append(Label(english, translations, sum(votes) / len(votes) > 0.4))
        elif wordnet.verb_share.get(first, 1) > 0.9:
            labels.append(Label(english, translations, commands=True))
    return labels


def _may_be_verb(word: str, wordnet: WordNet) -> bool:
    derived = None if word in wordnet.verb_share else _DERIVED.fullmatch(word)
    return wordnet.verb_share.get(derived[1] if derived else word, 0) > 0


def _grade(share: float) -> Grade:
    return "verb" if share >= 0.7 else "either" if share > 0.25 else "noun"


def english_verbs(labels: list[Label], wordnet: WordNet) -> dict[str, tuple[str, Grade]]:
    # A word that is a whole label says most about the next label that it is.
    labels = labels + [label for label in labels if label.english == label.verb]
    uses = Counter(label.verb for label in labels)
    commands = Counter(label.verb for label in labels if label.commands)
    lists = Counter(label.english.split()[-1] for label in labels if not label.commands)
    verbs = {}
    for word in {*wordnet.verb_share, *commands}:
        if len(word) > 1 and _may_be_verb(word.split()[0], wordnet):
            in_prose = wordnet.verb_share.get(word, 1)
            # A list called "Invoices" shows that "Invoice" is a thing.
            total = uses[word] + _WORDNET_WEIGHT + (lists[f"{word}s"] if in_prose < 0.9 else 0)
            share = (commands[word] + in_prose * _WORDNET_WEIGHT) / total
            if not commands[word] and (in_prose <= 0.5 or (lists[f"{word}s"] and in_prose < 0.9)):
                share = 0
            elif not commands[word] and in_prose < 0.9:
                share = min(share, 0.5)
            # What can be undone is done: "Unstar" shows that "Star" is a command.
            is_undone = commands[f"un{word}"] or wordnet.verb_share.get(f"un{word}", 0) > 0.5
            grade = _grade(max(share, 0.3) if is_undone else share)
            is_plain = commands[word] and (word not in wordnet.common or in_prose >= 0.97)
            verbs[word] = ("", "mostly" if grade == "verb" and not is_plain else grade)
    return verbs


def translated_verbs(labels: list[Label], language: str) -> dict[str, tuple[str, Grade]]:
    pairs = [(label, text) for label in labels for text in label.translations.get(language, ())]
    meanings = _aligned(pairs, language)
    uses: Counter[str] = Counter()
    commands: Counter[str] = Counter()
    for label, text in pairs:
        found = {edge for side in SIDES[language] for edge in edges(text, side) if edge in meanings}
        uses.update(found)
        commands.update(found if label.commands else ())
    verbs = {}
    for word, counts in meanings.items():
        if (grade := _grade(commands[word] / uses[word])) != "noun":
            verbs[word] = (_likeliest(counts), grade)
    return verbs


def _likeliest(counts: Counter[str]) -> str:
    """A word that often means "update" is a command, even if it more often means "refresh"."""
    harmless = listed(f"{vocabulary.VIEW},{vocabulary.NEUTRAL}")
    commands = [verb for verb in counts if verb not in harmless]
    is_often = sum(counts[verb] for verb in commands) > 0.4 * counts.total()
    return max(sorted(commands if is_often else counts), key=counts.__getitem__)


def _aligned(pairs: list[tuple[Label, str]], language: str) -> dict[str, Counter[str]]:
    """The English verbs that each word stands for: alone, or as a longer label's best match."""
    english_uses: Counter[str] = Counter()
    together: defaultdict[str, Counter[str]] = defaultdict(Counter)
    uses: Counter[str] = Counter()
    for label, text in pairs:
        english = {label.verb, *label.english.split()}
        english_uses.update(english)
        for word in {*text.split(), *_candidates(text, language)}:
            uses[word] += 1
            together[word].update(english)

    def match(word: str, english: str) -> float:
        return together[word][english] / (uses[word] + english_uses[english])

    meanings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, text in pairs:
        if not label.commands or (text.isascii() and language in ("ja", "ko", "zh", "ru", "uk")):
            continue
        if label.english == label.verb and text in edges(text, "first"):
            meanings[text][label.verb] += 3
        elif candidates := _candidates(text, language):
            word = max(candidates, key=lambda each: match(each, label.verb))
            others = label.english.removeprefix(label.verb).split()
            ending = INFINITIVES.get(language)
            is_best = all(match(word, label.verb) > match(word, other) for other in others)
            is_sure = together[word][label.verb] > 1 and match(word, label.verb) > 0.05
            is_infinitive = ending and ending.fullmatch(word) and word == candidates[0]
            if (is_best and is_sure) or is_infinitive:
                meanings[word][label.verb] += 1
    return meanings


def _candidates(text: str, language: str) -> list[str]:
    longest = (2 if language == "zh" else 6) if is_unspaced(text) else 30
    found = (edge for side in SIDES[language] for edge in edges(text, side))
    return [edge for edge in found if " " not in edge and 1 < len(edge) <= longest]


def things(labels: list[Label], language: str) -> set[str]:
    """The words of the shortest labels that are no commands."""
    names = (label for label in labels if not label.commands and label.english.count(" ") < 2)
    texts = (text for label in names for text in label.translations.get(language, ()))
    words = (word for text in texts for word in text.split() if word.isalpha())
    return {word for word in words if len(word) < (5 if is_unspaced(word) else 16)}


def spellings(word: str, language: str) -> set[str]:
    """As an address may spell it: `löschen`, `loschen`, `loeschen`; `shanchu` for 删除."""
    if language in ("ja", "ko"):
        return {word}
    plain = (anyascii(each).lower().replace("'", "") for each in (word, word.translate(_DIGRAPHS)))
    return {word, *(each for each in plain if len(each) > 2)}


def _section(verbs: dict[str, tuple[str, Grade]], names: set[str], language: str) -> dict[str, str]:
    """Words, joined by commas, under "GRADE ENGLISH_VERB" or "thing"."""
    entries = dict.fromkeys(names, "thing") | {
        word: f"{grade} {verb}".strip() for word, (verb, grade) in verbs.items()
    }
    respelled = {
        spelling: kind
        for word, kind in sorted(entries.items(), key=lambda item: item[::-1])
        for spelling in spellings(word, language)
        if kind != "thing" or language not in ("ru", "uk", "zh")
    }
    groups = defaultdict(list)
    for word, kind in sorted((respelled | entries).items()):
        groups[kind].append(word)
    return {kind: ",".join(words) for kind, words in groups.items()}


def build(catalogues: list[Labels], wordnet: WordNet) -> bytes:
    labels = judged(catalogues, wordnet)
    english = english_verbs(labels, wordnet)
    # Some translators name a command with a noun or an imperative, which the vote took for a name.
    labels = [
        replace(label, commands=True) if english.get(label.verb) == ("", "verb") else label
        for label in labels
    ]
    table, foreign = {}, set()
    for language in SIDES.keys() - {"en"}:
        verbs = translated_verbs(labels, language)
        table[language] = _section(verbs, things(labels, language), language)
        foreign |= {spelling for word in verbs for spelling in spellings(word, language)}
    seen = Counter(word for label in labels for word in label.english.split())
    known = wordnet.verb_share.keys()
    # A rare English word is worth its room if it would be taken for another language's verb.
    lookalikes = {word for word in known if word in foreign or word in seen} | {
        word for word in known if any(each.fullmatch(word) for each in INFINITIVES.values())
    }
    names = wordnet.common | lookalikes | {w for w in seen if seen[w] > 2 and w.isalpha()}
    table["en"] = _section(english, names, "en")
    return gzip.compress(json.dumps(table, ensure_ascii=False, sort_keys=True).encode(), mtime=0)


if __name__ == "__main__":
    dictionary, *apps = download(Path(sys.argv[1]).resolve())
    # JupyterLab has a package for each language, and its labels need all their translations.
    merged: defaultdict[str, Labels] = defaultdict(dict)
    for app in apps:
        for english, translations in labels_in(app).items():
            merged[app.name.split("_language_pack")[0]].setdefault(english, {}).update(translations)
    TABLE.write_bytes(build(list(merged.values()), read_wordnet(dictionary)))
