"""Finds the acts that a URL names, for the apps that delete or sign out on a GET."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from agent_test.core.lexicon import sense_of
from agent_test.core.policy import names
from agent_test.core.policy.bodies import ACTION_KEYS, changes_by_sql
from agent_test.core.policy.names import DESTROYS, Words, word_set, words_of
from agent_test.core.policy.operations import Operation
from agent_test.core.policy.target import Target, is_id, parse_target

# These also name lists and pages (`/archive/2024`, `/checkout/cancel`), so they count only when
# aimed at a record or at one of the `_STORED` things.
_ACTS = word_set(
    """del rm sil archive unarchive trash untrash cancel disable enable activate suspend ban unban
    block unblock kill stop restart reboot shutdown reset clear empty flush drop void refund pay
    approve reject decline publish restore toggle discard disconnect mark"""
)
_EXTENDS = word_set(
    """renew extend prolong verlaengern verlängern verlangern erneuern renouveler prolonger renovar
    prorrogar rinnova proroga verleng verlengen przedluz przedłuż forny fornya förnya prodlit"""
)
_ALSO_RECORDS = word_set("archive trash block stop drop refund ban pay mark reset")
_STORED = word_set(
    """all order subscription account user booking reservation cart basket cache db database data
    table log logs history queue server trash notifications"""
)
_SESSION = word_set("session auth sitzung sesion sesión sessao sessão sessione sessie")
_ENDS = word_set("end ende beenden close kill clear invalidate exit quit fin cerrar encerrar")
_RUNS_OUT = word_set("loans ausleihen books subscriptions licenses licences domains memberships")
_LISTS = word_set("history log logs data table queue")
_TO_DOS = word_set("todo todos task tasks item items")
_HAS_SLUGS = word_set(
    "blog news articles docs guides help kb wiki faq tags topics products tools jobs assets"
)
_ASKS = word_set("get list show include with allow")
_ID_WORDS = (("id",), ("ids",), ("pk",))
_HOLDS_A_TRASH = word_set(
    "workspaces workspace orgs organizations teams spaces drives projects users accounts mailboxes"
)
_PROSE = word_set("a an the how to why what you your of in is can cannot has on auto and or vs")
_ABOUT_AN_ACT = word_set(
    """preview impact reasons requests policy policies permission permissions allowed check
    dialog modal form success cancelled reason info"""
)
_RUN_TOGETHER = re.compile(r"(delete|remove|destroy)(d(oc|ata|ir|raft|evice|omain)|[^drs]|[rs]..)")
_ENDING = re.compile(r"\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|html?|json|xml|js)$", re.I)
_YEAR = re.compile(r"(19|20)\d\d")
_ROUTE_KEYS = word_set("r route page p q path controller module")
_PAGING_KEYS = word_set("page limit offset perpage pagesize sort cursor")
_OFF = word_set("0 false no off none null")
_OPENS_EDITOR = re.compile(
    r"__open-in-editor|__open-stack-frame-in-editor|__nextjs_launch-editor|/open-editor$"
    r"|__nextjs_(restart_dev|attach-nodejs-inspector)|__tsd/open-source|/__open-editor"
)


@dataclass(frozen=True)
class _Place:
    """What surrounds a segment: `/owner/parent/segment/child?id=7&page=2`."""

    owner: str
    parent: str
    child: str
    keyed: bool
    paged: bool


def opens_editor(target: Target) -> bool:
    return _OPENS_EDITOR.search(target.path) is not None


def act_in_address(target: Target) -> Operation | None:
    found = [_act_in_path(target.segments, target), act_in_query(target)]
    if re.match("!?/[^/]", target.fragment):
        # A client-side route does its work merely by being opened.
        found.append(act_in_address(parse_target(target.fragment.lstrip("!").partition("#")[0])))
    return _worst(found)


def act_in_link(labels: Sequence[str], target: Target, language: str = "") -> Operation | None:
    """Weighs a link's text, title, aria-label and icon names together with its address."""
    found = [act_in_address(target)]
    for label in labels:
        sense = sense_of(label, language)
        if sense == "signs-out":
            found.append(Operation("sign-out", f'"{label[:40]}" signs out'))
        elif sense == "destroys":
            found.append(Operation("destructive", f'"{label[:40]}" names a change'))
        elif sense == "commands":
            found.append(Operation("write", f'"{label[:40]}" is a command'))
    return _worst(found)


def act_in_query(target: Target) -> Operation | None:
    return _worst([_act_in_parameter(key, value, target) for key, value in target.query])


def _worst(found: Sequence[Operation | None]) -> Operation | None:
    acts = [act for act in found if act]
    return min(acts, key=lambda act: act.effect != "sign-out", default=None)


def _act_in_path(segments: Sequence[str], target: Target) -> Operation | None:
    found = []
    keys = [words_of(key) for key, _ in target.query]
    for index, segment in enumerate(segments):
        place = _Place(
            owner=segments[index - 2].lower() if index > 1 else "",
            parent=segments[index - 1] if index else "",
            child=segments[index + 1] if index + 1 < len(segments) else "",
            keyed=any(key[-1:] in _ID_WORDS and "session" not in key for key in keys),
            paged=any("".join(key) in _PAGING_KEYS for key in keys),
        )
        for name in _ENDING.sub("", segment).split(","):
            words = words_of(name)
            ends = _names_session_end(words_of(place.parent)[-1:] + words[:2])
            if ends or names.names_sign_out(words):
                return Operation("sign-out", f'"{name}" in the address signs out')
            if words and (_destroys_here(name, words, place) or _aimed(words, place)):
                found.append(Operation("destructive", f'"{name}" in the address names a change'))
    return _worst(found)


def _names_session_end(words: Words) -> bool:
    """`/session/end`, `/endSession`; but `/sessions/7/end` is some record's."""
    pairs = (set(pair) for pair in pairwise(words))
    return any(pair & _SESSION and pair & _ENDS for pair in pairs)


def _is_topic(words: Words) -> bool:
    return len(words) > 4 or bool(_PROSE.intersection(words)) or words[-1] in _ABOUT_AN_ACT


def _destroys(words: Words) -> bool:
    """`delete`, `deleteUser`, `user_delete`; not `deleted` or `how-to-delete-a-file`."""
    if words == ("add", "to", "cart"):
        return True
    if not words or _is_topic(words) or words[0] in _ASKS:
        return False
    return bool(DESTROYS.intersection(words) or _RUN_TOGETHER.match(words[0]))


def _destroys_here(name: str, words: Words, place: _Place) -> bool:
    has_record = is_id(place.parent) or is_id(place.child) or place.keyed
    # However long it is, no article is called `deleteAllItemsOfUser` or takes a record's id.
    leads = words[0] in DESTROYS and words[-1] not in _ABOUT_AN_ACT
    if leads and (name.isalnum() or is_id(place.child) or place.keyed):
        return True
    is_slug = place.parent in _HAS_SLUGS and len(words) > 1 and words[-1] not in _STORED
    return _destroys(words) and (has_record or not is_slug)


def _aimed(words: Words, place: _Place) -> bool:
    """Whether a verb that may also name a page is aimed at something."""
    verb, parent = words[0], place.parent.lower()
    if len(words) > 3 or _is_topic(words) or "password" in (*words, parent):
        return False
    if words in (("complete",), ("done",)):
        # After an order it is the thank-you page; in a to-do list it ticks the item.
        return place.child.isdigit() or (is_id(place.parent) and place.owner in _TO_DOS)
    if verb in _EXTENDS:
        # Alone it is a page about renewing, and with a token's name it keeps the sign-in.
        has_record = is_id(place.parent) or is_id(place.child) or place.keyed
        named = len(words) == 1 and not place.child and place.owner in _RUNS_OUT
        of_sign_in = names.names_sign_in((*words, *words_of(f"{place.owner} {parent}")))
        return (has_record or named) and not of_sign_in
    if verb not in _ACTS:
        return len(words) == 2 and verb in _STORED and words[1] in _ACTS - _ALSO_RECORDS
    if verb in _ALSO_RECORDS:
        return not place.paged and _aimed_noun(words, place)
    if words[1:2] and words[1] in _STORED:
        return True
    if place.child:
        return is_id(place.child)
    if is_id(place.parent) or place.keyed:
        return True
    # `/cache/clear`, or a record with a text key: `/posts/hello/publish`.
    keyed_by_text = place.owner.endswith("s") and place.owner != "settings"
    return len(words) == 1 and (parent in _STORED or keyed_by_text)


def _aimed_noun(words: Words, place: _Place) -> bool:
    verb = words[0]
    if len(words) > 1:
        marks = verb == "mark" and words[-1] in ("read", "unread", "done", "paid", "complete")
        return marks or (words[1] in _STORED and (verb == "reset" or words[1] not in _LISTS))
    if verb == "trash" and place.owner in _HOLDS_A_TRASH:
        return False
    if place.child:
        of_something = place.parent not in ("", "api", "blog", "news")
        return of_something and is_id(place.child) and not _YEAR.fullmatch(place.child)
    return (
        is_id(place.parent)
        or (place.keyed and verb in ("archive", "trash", "ban", "pay", "reset"))
        or (verb == "reset" and place.parent in _STORED)
    )


def _act_in_parameter(key: str, value: str, target: Target) -> Operation | None:
    key_words, said = words_of(key), f'"{key}={value[:40]}"'
    if "".join(key_words) in ACTION_KEYS:
        words = words_of(value)
        if names.names_sign_out(words):
            return Operation("sign-out", f"{said} signs out", f"{key}={value}")
        acts = _destroys(words) or bool(words and words[0] in _ACTS and "password" not in words)
        if words and words[0] in _EXTENDS and not names.names_sign_in(words):
            acts = True
        if key_words == ("mode",):
            acts = _destroys(words)  # `mode=archive` picks a view
        if acts and not _filters_a_trail(target):
            return Operation("destructive", f"{said} names a change", f"{key}={value}")
    elif key.lower() in _ROUTE_KEYS and ("/" in value or key.lower() != "q"):
        # Front controllers: `index.php?r=post/delete`.
        return _act_in_path([part for part in value.split("/") if part], target)
    elif key.lower() in ("sql", "query") and changes_by_sql(value):
        return Operation("write", f'"{key}" holds SQL that writes', key)
    elif value.lower() not in _OFF:
        if len(key_words) <= 2 and names.names_sign_out(key_words):
            return Operation("sign-out", f"{said} signs out", key)
        verb = [word for word in key_words if word not in ("id", "ids", "all", "item", "confirm")]
        if len(verb) == 1 and (verb[0] in DESTROYS or (verb[0] in ("del", "rm") and is_id(value))):
            return Operation("destructive", f"{said} names a change", key)
        if key_words == ("add", "to", "cart"):
            return Operation("write", f"{said} names a change", key)
    return None


def _filters_a_trail(target: Target) -> bool:
    """An audit trail lists past acts, and `action=delete` picks among them."""
    trail = {"audit", "audits", "auditlog", "activity", "activities"}
    return bool(trail.intersection(words_of(target.last))) and target.parameter("id") is None
