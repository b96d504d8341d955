"""Finds the actions that a URL names, for apps that change data or sign out on a GET.

Every GET is judged by its URL, including those of a page load. So a verb counts here only where it
can hardly be anything else. `links.py` weighs the doubtful ones with a link's label.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from agent_test.policy import lexicon
from agent_test.policy.bodies import ACTION_KEYS, changes_by_sql
from agent_test.policy.lexicon import Meaning, names, vocabulary
from agent_test.policy.lexicon.names import word_set, words_of
from agent_test.policy.operations import Operation
from agent_test.policy.url_parts import UrlParts, may_be_id, parse_target

_SESSION = word_set("session auth sitzung sesion sesión sessao sessão sessione sessie")
_ENDS = word_set("end ende beenden close kill clear invalidate exit quit fin cerrar encerrar")
# What follows one of these is a title, which may well begin with a verb.
_HAS_TITLES = word_set(
    """blog news article articles docs doc documentation guide guides help kb wiki faq tags tag
    topics questions t tutorials recipes courses lessons tools products jobs assets category"""
)
# Below these, every name is a title or a file's.
_HAS_ONLY_TITLES = word_set(
    "docs documentation guide guides help kb faq wiki reference components examples blob tree src"
)
# Steps of signing in or of paying, whose pages are named after what has just been done.
_FLOWS = word_set("password passwd checkout onboarding")
_HOLDS_LISTS = word_set(
    "workspaces workspace orgs organizations teams spaces drives projects users accounts mailboxes"
)
_PROSE = word_set(
    "a an the how why what you your of in is can cannot has on auto and or vs with for"
)
_ABOUT_AN_ACTION = word_set(
    """preview impact reasons requests policy policies permission permissions allowed check dialog
    modal form success cancelled reason info settings config options history log logs list count
    stats state progress url link page slips"""
)
_STATES = word_set("as all read unread done paid complete")
_STAMPED = re.compile(r"[a-z]+(\d{13})")
_SAME_VISIT_MS = 600_000
_ENDING = re.compile(r"\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|html?|json|xml|js)$", re.I)
_YEAR = re.compile(r"(19|20)\d\d")
_ROUTE_KEYS = word_set("r route page p path controller module")
_OFF = word_set("0 false no off none null")
_OPENS_EDITOR = re.compile(
    r"__open-in-editor|__open-stack-frame-in-editor|__nextjs_launch-editor|/open-editor$"
    r"|__nextjs_(restart_dev|attach-nodejs-inspector)|__tsd/open-source|/__open-editor"
)
# Words of the parameters that choose what a page shows, or say where the visitor came from.
VIEW_KEYS = word_set(
    """page pagesize perpage per size limit offset start skip take cursor sort sortby order orderby
    dir direction q s query search filter filters tab view lang locale language format ref from
    source utm next return returnurl redirect back popup highlight include exclude"""
)


@dataclass(frozen=True)
class UrlName:
    """A path segment or parameter that may name an action, with its position in the URL."""

    text: str
    description: str  # how a verdict's reason quotes it
    meaning: Meaning | None
    before: tuple[str, ...] = ()  # segments of the path
    after: tuple[str, ...] = ()
    keyed: bool = False  # the query has a record's id
    rule: str | None = None  # of `action=ship`: what an allow rule calls it
    is_parameter: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return words_of(self.text)

    @property
    def parent(self) -> str:
        return self.before[-1].lower() if self.before else ""

    @property
    def owner(self) -> str:
        """The segment two places before it: `orders` in `/orders/7/ship`."""
        return self.before[-2].lower() if self.before[1:] else ""

    @property
    def follows_id(self) -> bool:
        return bool(self.before) and _is_key(self.before[-1])

    @property
    def follows_text_key(self) -> bool:
        """Whether it follows a record's slug, as in `/posts/hello/publish`."""
        is_collection = self.owner.endswith("s") and self.owner not in ("settings", "repos")
        return is_collection and len(self.words) == 1

    @property
    def precedes_id(self) -> bool:
        return bool(self.after) and _is_key(self.after[0]) and not _YEAR.fullmatch(self.after[0])

    @property
    def targets_record(self) -> bool:
        """Whether it comes with a record's id: `/orders/7/ship`, `/ship/7`, `/ship?id=7`."""
        return self.follows_id or self.precedes_id or self.keyed

    @property
    def is_last(self) -> bool:
        return all(map(may_be_id, self.after))

    @property
    def is_title(self) -> bool:
        """Whether it is a title or a topic: `how-to-delete-a-file`, `delete-policy`."""
        words = self.words
        if len(words) > 1 and words[-1] in _ABOUT_AN_ACTION:
            return True
        if self.text.isalnum() and self.targets_record:
            return False
        if self.rule is None and _HAS_ONLY_TITLES.intersection(self.before):
            return not self.targets_record
        is_prose = len(words) > 4 or not _PROSE.isdisjoint(words[: 1 if len(words) < 3 else None])
        if self.precedes_id or self.keyed:
            return len(words) > 2 and "-" in self.text and (is_prose or self.parent in _HAS_TITLES)
        owner = self.owner if self.follows_id else self.parent
        is_slug = owner in _HAS_TITLES or bool(self.before and _YEAR.fullmatch(self.before[0]))
        return not self.text.isalnum() and (is_prose or (is_slug and "all" not in words))


def opens_editor(target: UrlParts) -> bool:
    return _OPENS_EDITOR.search(target.path) is not None


def action_in_url(target: UrlParts) -> Operation | None:
    """Returns the most severe action that the path, hash route or query names, if any."""
    found = [_action_in_name(name, target) for name in names_in(target.segments, target)]
    if route := client_route(target):
        found.append(action_in_url(route))
    return most_severe([*found, action_in_query(target)])


def action_in_query(target: UrlParts) -> Operation | None:
    found = [_action_in_name(name, target) for name in names_in_query(target)]
    pairs = ((k, "" if _is_a_ticket(k, value, target) else value) for k, value in target.query)
    return most_severe([*found, *(_action_in_parameter(key, value) for key, value in pairs)])


def _is_a_ticket(key: str, value: str, target: UrlParts) -> bool:
    """Whether a script made it from the clock, as it did the cache breaker. It names no record."""
    stamped, breaker = _STAMPED.fullmatch(value), dict(target.query).get("_", "")
    if stamped is None or not re.fullmatch(r"\d{13}", breaker):
        return False
    is_of_now = abs(int(stamped[1]) - int(breaker)) < _SAME_VISIT_MS
    return is_of_now and not any(map(lexicon.erases, words_of(key)))


def client_route(target: UrlParts) -> UrlParts | None:
    """Returns the hash route as a URL. `#/items/7/delete` does its work by being opened."""
    is_route = re.match("!?/[^/]", target.fragment)
    return parse_target(target.fragment.lstrip("!").partition("#")[0]) if is_route else None


def most_severe(found: Sequence[Operation | None]) -> Operation | None:
    order = ("sign-out", "destructive", "write")
    return min(filter(None, found), key=lambda action: order.index(action.effect), default=None)


def operation(meaning: Meaning, description: str, rule: str | None = None) -> Operation:
    if meaning.sense == "signs-out":
        return Operation("sign-out", f"{description} signs out", rule)
    if meaning.sense == "destroys":
        return Operation("destructive", f"{description} names a change", rule)
    return Operation("write", f"{description} is a command", rule)


def is_record_key(key: str) -> bool:
    """Whether a parameter's name is that of an id: `id`, `orderId`, `pk`, `uid`."""
    words = words_of(key)
    is_id_word = words and re.fullmatch(r"(?!pa|val|inval|vo|gr|h)\w*id|ids|pk|nr", words[-1])
    return bool(is_id_word) and not re.search("sess|^sid$|client", key, re.I)


def names_in(segments: Sequence[str], target: UrlParts, language: str = "") -> Iterator[UrlName]:
    keyed = any(is_record_key(key) and value for key, value in target.query)
    parts = [_ENDING.sub("", segment) for segment in segments]
    for index, part in enumerate(parts):
        for text in () if may_be_id(part) else part.split(","):
            before, after = tuple(parts[:index]), tuple(parts[index + 1 :])
            meaning = lexicon.meaning_of(text, language)
            yield UrlName(text, f'"{text[:60]}" in the address', meaning, before, after, keyed)


def names_in_query(target: UrlParts, language: str = "") -> Iterator[UrlName]:
    """Yields the actions that a query passes to a script: `?action=approve`, `?r=post/delete`."""
    ids = (value for key, value in target.query if not chooses_view(key))
    keyed = any(map(may_be_id, (*ids, *target.segments))) or target.parameter("id") is not None
    for key, value in target.query:
        if "".join(words_of(key)) in ACTION_KEYS or key in ("a", "act"):
            description, meaning = f'"{key}={value[:40]}"', lexicon.meaning_of(value, language)
            yield UrlName(value, description, meaning, keyed=keyed, rule=f"{key}={value}")
        elif holds_route(key, value, target):
            yield from names_in([part for part in value.split("/") if part], target, language)


def holds_route(key: str, value: str, target: UrlParts) -> bool:
    if key.lower() in ("q", "s"):  # mostly a search
        return "/" in value
    leads_index = target.last.startswith("index.") and key == target.query[0][0]
    return key.lower() in _ROUTE_KEYS or (leads_index and len(key) == 1 and not may_be_id(value))


def chooses_view(key: str) -> bool:
    return not VIEW_KEYS.isdisjoint(words_of(key))


def carries_values(target: UrlParts) -> bool:
    """Whether the query says more than which record, which view and which act."""
    keys = (key for key, value in target.query if not holds_route(key, value, target))
    keys = (key for key in keys if "".join(words_of(key)) not in ACTION_KEYS)
    return any(not (chooses_view(key) or is_record_key(key)) for key in keys)


def is_in_flow(name: UrlName) -> bool:
    """Whether it is a step of signing in or paying: `/password/reset/8f3a`, `/checkout/cancel`."""
    around = words_of(" ".join((*name.before[-2:], name.text)))
    return bool(_FLOWS.intersection(around)) or names.names_sign_in(around)


def _is_key(segment: str) -> bool:
    return may_be_id(segment) and not re.fullmatch(r"v\d", segment, re.I)


def _action_in_name(name: UrlName, target: UrlParts) -> Operation | None:
    pairs = map(set, pairwise(words_of(name.parent)[-1:] + name.words[:2]))
    ends_session = any(pair & _SESSION and pair & _ENDS for pair in pairs)
    if ends_session or names.names_sign_out(name.words):
        return Operation("sign-out", f"{name.description} signs out", name.rule)
    meaning = name.meaning
    if meaning is None or meaning.sense == "signs-out" or name.is_title:
        return None
    if meaning.verb == "add" and name.is_last and _adds_a_record(name, target):
        return operation(replace(meaning, sense="commands"), name.description, name.rule)
    acts = _commands_as_value(name, target) if name.rule else _commands_in_path(name, target)
    if not (meaning.acts and acts):
        return None
    if _ends_a_thing(name):
        meaning = replace(meaning, sense="destroys")
    return operation(meaning, name.description, name.rule)


def _ends_a_thing(name: UrlName) -> bool:
    """Whether it is destructive together with its object: `/cache/clear`, `/orders/7/cancel`."""
    return lexicon.is_destructive(f"{name.text} {name.owner if name.follows_id else name.parent}")


def _adds_a_record(name: UrlName, target: UrlParts) -> bool:
    """Whether an "add" takes effect at once, as in `/cart/add/7`, and opens no form.

    A form for a new record has no id yet, or only its parent's.
    """
    has_own_id = name.precedes_id or (name.rule is None and target.parameter("id") is not None)
    return has_own_id or "to" in name.words


def _always_destroys(name: UrlName) -> bool:
    """Whether it is destructive even with no id beside it: `user_delete`, `revokeKey`."""
    meaning = name.meaning
    if (
        meaning is None
        or meaning.sense != "destroys"
        or meaning.has_verb_in(vocabulary.NEED_A_RECORD)
    ):
        return False
    is_sure = meaning.grade == "verb" and lexicon.is_destructive(meaning.verb)
    is_plain = is_sure or any(map(lexicon.erases, name.words))
    return is_plain and (len(name.text) > 3 or name.targets_record)


def _commands_in_path(name: UrlName, target: UrlParts) -> bool:
    meaning = name.meaning
    assert meaning
    if _always_destroys(name):
        return True
    if not name.is_last or is_in_flow(name):
        return False
    if meaning.verb == "update" and not carries_values(target):
        return False  # as often as not, the form
    if not meaning.is_sure:
        return _doubtful_verb_commands(name, meaning, target)
    may_be_slug = "-" in name.text and (meaning.grade != "verb" or len(name.words) > 2)
    if may_be_slug and not _STATES.intersection(name.words):
        return False  # `/users/7/mark-twain`, `/songs/7/let-it-be`
    if name.follows_id or "all" in meaning.objects:
        return True
    if name.targets_record:
        # `/run/5` and `/share?id=5` show a run and a share.
        is_plain = meaning.grade == "verb" or meaning.sense == "destroys"
        return is_plain or bool(meaning.objects)
    ends = _ends_a_thing(name) and (meaning.has_verb_in(vocabulary.END) or bool(meaning.objects))
    return ends or (name.follows_text_key and meaning.grade == "verb")


def _doubtful_verb_commands(name: UrlName, meaning: Meaning, target: UrlParts) -> bool:
    """Whether a word that may also be a noun is a command here.

    It is in `/items/7/archive` and `/done/7`, but not in `/archive/2024` or a workspace's `trash`.
    """
    owner = name.owner
    if any(chooses_view(key) for key, _ in target.query) or meaning.objects:
        return False
    if meaning.verb in ("complete", "done"):
        # After an order it is the thank-you page.
        return name.precedes_id or (name.follows_id and not re.match("order|pay|book", owner))
    if meaning.has_verb_in(vocabulary.SHORT_DELETE):
        return name.targets_record
    if meaning.sense != "destroys" or (meaning.verb == "trash" and owner in _HOLDS_LISTS):
        return False
    if name.precedes_id:
        return name.parent not in ("", "api", *_HAS_TITLES)
    return name.targets_record


def _commands_as_value(name: UrlName, target: UrlParts) -> bool:
    meaning = name.meaning
    assert meaning and name.rule
    # An audit trail lists past acts, and `action=delete` picks among them.
    is_trail = re.search("audit|activit", target.last, re.I) and target.parameter("id") is None
    if is_trail or (is_in_flow(name) and not _always_destroys(name)):
        return False
    if name.rule.startswith("mode="):  # `mode=archive` picks a view
        return _always_destroys(name) or (name.keyed and meaning.grade == "verb")
    if meaning.verb == "update":
        return carries_values(target) or not name.keyed
    if meaning.has_verb_in(vocabulary.NEED_A_RECORD) or not meaning.is_sure:
        return name.keyed
    return True


def _action_in_parameter(key: str, value: str) -> Operation | None:
    """Returns the action that a parameter's name gives: `?delete=7`, `?logout`."""
    words, description = words_of(key), f'"{key}={value[:40]}"'
    if key.lower() in ("sql", "query") and changes_by_sql(value):
        return Operation("write", f'"{key}" holds SQL that writes', key)
    if value.lower() in _OFF or len(words) > 3:
        return None
    if len(words) <= 2 and names.names_sign_out(words):
        return Operation("sign-out", f"{description} signs out", key)
    meaning = lexicon.meaning_of(key)
    if meaning and meaning.verb in ("add", "change") and words[1:2] == ("to",):
        # As in `change_to_admin=7`.
        return operation(replace(meaning, sense="commands"), description, key)
    if meaning is None or not meaning.acts or chooses_view(key) or words[-1] in _ABOUT_AN_ACTION:
        return None
    # `force=1` and `reset=1` are options of a read.
    targets_record = may_be_id(value) and value != "1"
    is_verb = meaning.grade == "verb" or meaning.has_verb_in(vocabulary.SHORT_DELETE)
    is_bare = set(meaning.objects) <= {"id", "ids", "all", "item", "confirm"}
    destroys = _always_destroys(UrlName(key, description, meaning, keyed=may_be_id(value)))
    acts = (is_verb and targets_record) or (destroys and (is_bare or may_be_id(value)))
    return operation(meaning, description, key) if acts else None
