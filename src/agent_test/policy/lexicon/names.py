"""What the name of an endpoint, a procedure or an event says that it does."""

import itertools
import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from agent_test.model.text import split_words
from agent_test.policy.lexicon.senses import erases, has_sign_out, meaning_of

Words = Sequence[str]


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# Verbs that are seldom nouns: one of them anywhere in a name makes it a write.
_WRITES = word_set(
    """create update upsert insert save saved add set put patch edit modify write submit send mark
    toggle approve reject cancel clear reset rename move assign unassign enable disable activate
    publish restore increment decrement generate regenerate reindex rebuild replace mutate mutation
    execute exec apply confirm accept dismiss acknowledge del persist increase decrease
    reorder duplicate"""
)
# Also nouns (`getRun`, `/import/list`), so they count only as the first word of the last name.
_LEADING_WRITES = word_set(
    """run start stop import upload sync share pin star like follow track log record store new copy
    clone merge archive lock unlock claim register subscribe join pay refresh index schedule"""
)
_SEARCHES = word_set("search msearch find lookup autocomplete typeahead suggest suggestions")
_LEADING_READS = _SEARCHES | word_set("get list query describe retrieve browse aggregate")
_TRAILING_READS = (_SEARCHES | word_set("get mget query")) - word_set("suggest suggestions")
_READ_NAMES = re.compile(
    "(get)?by(id|ids|slug|name)|(run|execute)(aggregation)?(query|search)|facets|whoami|userinfo"
    "|introspect|paginated?|datatables?|loadmore.*|get(list|all)"
)
# These lead or end the names of reads, but those of writes too: `fetchMail`, `TodoList`.
_LEADING_HINTS = word_set("fetch filter count select show more")
_TRAILING_HINTS = word_set(
    """list count data rows table grid summary overview details info tree children results ids
    chart figure series schema options listing paged paginated more"""
)
# These hint only beside a part of a query: `/orders/stats` with a period.
_REPORTS = word_set(
    """stats statistics report reports metrics history feed timeline activity calendar availability
    load read"""
)
_WORKS_OUT = word_set("preview compare diff calculate estimate render")
_RUNS_A_REPORT = re.compile(r"(query|report|search)\w*run$|runreport$")
_READ_VERBS = (
    "get",
    "fetch",
    "search",
    "find",
    "list",
    "load",
    "query",
    "show",
    "filter",
    "retrieve",
)
_NOUNS = word_set("list filter count suggest suggestions")
_PARTS_OF_A_LIST = word_set("item items entry entries member members")
_VIEW_CHANGES = re.compile(
    r"((goto|go to|set|next|prev|previous|change|select|switch|toggle|apply|clear|reset) )?"
    r"(page|tab|sort|sort by|filters?|search)|next|prev|previous|refresh|lazy load|expand"
)
# What an app keeps of a visit, often with the very fields of a query.
_KEPT = word_set(
    """preference preferences pref prefs setting settings preset presets state config layout view
    views viewed bookmark bookmarks recent progress position presence session draft drafts autosave
    remember last seen visit visits track tracking log logs analytics alert alerts template
    templates click clicks hit hits searches queries filters me"""
)
_KEPT_SEARCHES = word_set(
    "history alert alerts index indexes log logs template templates preset presets click clicks"
)
_KINDS_OF_SET = word_set("data rule result record change attribute feature question")
_NO_READS = re.compile("get(started|intouch|involved|access)|recent(search|query)")
_JOINERS = word_set("and or then")

# Labels that a button which reads has as often as one which writes.
_EITHER = re.compile(
    r"(apply|run|execute|go|ok)|(get|load|fetch|list|count|query|check|calculate)( (?!.*more).*)?"
    r"|(apply|run|execute|clear|reset|update|generate) (.* )?"
    r"(filters?|search|query|report|results|chart|graph|map|view|preview)"
)

_HEARTBEATS = word_set("ping pong heartbeat hb keepalive ka auth authenticate accesstoken")
_UPKEEP = _HEARTBEATS | word_set("ack hello handshake connect init unsub unsubscribe")
_SUBSCRIBES = re.compile(
    r"sub|(join|leave)( (room|channel|topic))?"
    r"|(subscribe|watch|listen|unwatch)( (?!.*(newsletter|plan|mail|issue|repo)).*)?"
)
_CHANNELS = re.compile("(channel|topic|room|stream|symbol|collection)s?")

_ABOUT_SIGN_OUT = word_set("how url uri settings config timeout policy history reason auto")
_SIGN_IN = re.compile(
    r"\b(log ?(in|on)|sign ?(in|on)|auth|authn|authenticate|authentication|authori[sz]e|oauth2?"
    r"|oidc|openid|saml2?|sso|acs|callback|sessions?|tokens?|jwt|t?otp|mfa|2fa|two ?factor|csrf"
    r"|challenge|consent|idp|idx|kmsi|interaction|sign ins|anmelden|connexion)\b"
)
_ACCOUNT_CHANGE = re.compile(
    r"\b(sign ?ups?|register|registration|forgot|reset|recover|recovery|invite|enroll?|setup)\b"
)
_ALTERS = word_set("change update disable")
_OF_AN_ACCOUNT = word_set("password passwd pwd email user users account profile settings me")
# Apps also keep records by these names: chat sessions, API tokens, cookie consent.
_ALSO_RECORDS = word_set("session sessions token tokens challenge consent interaction callback")
_REFRESH_CONTEXT = word_set("token tokens auth authentication session sessions jwt oauth oauth2")
_REFRESH_FILLER = _REFRESH_CONTEXT | word_set("refresh renew access id my user get mutation")


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(split_words(name[:300]))


def names_sign_out(words: Words) -> bool:
    if len(words) > 4 or _ABOUT_SIGN_OUT.intersection(words):
        return False
    return has_sign_out(words)


def names_sign_in(words: Words) -> bool:
    return _SIGN_IN.search(" ".join(words)) is not None


def names_account_change(words: Words) -> bool:
    """Whether the words sign up, reset a password or otherwise change an account.

    A bare `update` is none: Livewire sends everything to one, the sign-in too.
    """
    alters = _ALTERS.intersection(words) and (
        _OF_AN_ACCOUNT.intersection(words) or names_sign_in(words)
    )
    return bool(alters) or _ACCOUNT_CHANGE.search(" ".join(words)) is not None


def names_only_sign_in(name: str, context: Words = ()) -> bool:
    """Whether the name can mean nothing but signing in.

    `login`, `verifyOtp` and `auth/token` do. `sessions` and `auth/activity` do not.
    """
    words = words_of(name)
    if write_word([word for word in words if word not in ("submit", "confirm")]):
        return False
    if words and _ALSO_RECORDS.union(("verify", "check", "validate")).issuperset(words):
        words = (*context, *words)
    elif not words or words[0] in ("last", "track", "record") or words[-1] in _KEPT_SEARCHES:
        return False
    return names_sign_in([word for word in words if word not in _ALSO_RECORDS])


def names_refresh(name: str, context: Words = ()) -> bool:
    """Whether it renews a sign-in: `refreshToken` or `auth/refresh`, but not `refreshApiToken`."""
    *scope, last = re.split("[./:]", name)
    words = words_of(last)
    if words in (("refreshtoken",), ("tokenrefresh",)):
        return True
    around = {*words, *context, *words_of(" ".join(scope))}
    return (
        bool({"refresh", "renew"}.intersection(words))
        and _REFRESH_FILLER.issuperset(words)
        and bool(around & _REFRESH_CONTEXT)
    )


def write_word(words: Words) -> str | None:
    pairs = itertools.pairwise(("", *words))
    verbs = (word for before, word in pairs if word != "set" or before not in _KINDS_OF_SET)
    return next((word for word in verbs if word in _WRITES or erases(word)), None)


def names_write(words: Words) -> bool:
    return write_word(words) is not None or bool(words and words[0] in _LEADING_WRITES)


def names_destruction(name: str) -> bool:
    return any(map(erases, words_of(name))) and not names_upkeep(name)


def read_weight(name: str) -> int:
    """Returns how strongly a name suggests a read, from 0 to 2.

    It is 2 for `listItems`, `item.list` and `eth_getBalance`, and 1 for `orderData` and `TodoList`.
    The word `read` counts for nothing, since it often means "mark read".
    """
    words = words_of(re.split("[./:]", name)[-1])
    if _READ_NAMES.fullmatch("".join(words)):
        return 2
    if _RUNS_A_REPORT.search("".join(words_of(name))):
        return 1
    if not words or "," in name or write_word(words_of(name)) or _JOINERS.intersection(words):
        return 0
    if words[0] in _LEADING_WRITES or _NO_READS.fullmatch("".join(words)):
        return 0
    if words[0] in ("search", "query", "filter") and words[-1] in _KEPT_SEARCHES:
        return 0
    inside = len(words) > 2 and not {"get", "search", "find"}.isdisjoint(words[1:-1])
    if words[0] in _LEADING_READS or words[-1] in _TRAILING_READS or inside:
        return 2
    if names_preview(name) or words[0] in _LEADING_HINTS or words[-1] in _TRAILING_HINTS:
        return 1
    if any(part.lower() in _SEARCHES for part in re.split("[./:]", name)):  # `search/related`
        return int(words[-1] not in _KEPT_SEARCHES)
    translated = meaning_of(" ".join(words))
    return int(bool(translated and translated.verb in _READ_VERBS and translated.verb not in words))


def names_report(name: str) -> bool:
    words = words_of(name)
    return not _REPORTS.isdisjoint(words[:1] + words[-1:]) and not write_word(words)


def names_command(name: str) -> bool:
    """Whether it has a programmer's write verb, or a sure verb of any language: `marcarCobrada`."""
    last = re.split("[./:]", name)[-1]
    meaning = meaning_of(" ".join(words_of(last)))
    is_order = meaning is not None and meaning.acts and meaning.grade == "verb"
    return is_order or names_write(words_of(name)) or names_write(words_of(last))


def has_verb(name: str) -> bool:
    """Whether it has any verb, even of viewing: `openRoom` and `readMessages` leave a trace."""
    words = words_of(re.split("[./:]", name)[-1])
    return meaning_of(" ".join(words)) is not None or names_write(words)


def gets_what_is_named(name: str, label: str) -> bool:
    """Whether the call is `get` followed by the control's label.

    A button "Forecast" that calls `getForecast` gives no order. "Get coupon" might.
    """
    label_words = words_of(label)
    return bool(label_words) and words_of(name)[-len(label_words) - 1 :] == ("get", *label_words)


def echoes(name: str, label: str) -> bool:
    """Whether a call is named after the thing that its control names, and after no verb."""
    words = words_of(re.split("[./:]", name)[-1])
    label_words = {word for word in words_of(label) if len(word) > 3}
    things = [word for word in words[:1] + words[-1:] if word in label_words]
    meaning = meaning_of(" ".join(words))
    is_verb = meaning is not None and meaning.acts and meaning.is_sure
    return bool(things) and not is_verb and meaning_of(label) is None


def may_be_a_noun(words: Words) -> bool:
    """Whether the words may name a thing: `wish-list` or `viewCount`, but not `list-users`."""
    if words[:1] == ("list",) and len(words) == 2:
        return words[1] in _PARTS_OF_A_LIST
    return (
        bool(words) and words[-1] in _NOUNS and (len(words) == 1 or words[0] not in _LEADING_READS)
    )


def names_search(name: str) -> bool:
    return not _SEARCHES.isdisjoint(words_of(name))


def names_preview(name: str) -> bool:
    """Whether the call computes something from its arguments, and stores nothing."""
    words = words_of(re.split("[./:]", name)[-1])
    return not _WORKS_OUT.isdisjoint(words[:1] + words[-1:]) and not write_word(words)


def names_view_change(name: str) -> bool:
    """Whether it is an event that pages, sorts or filters a server-rendered page."""
    return _VIEW_CHANGES.fullmatch(" ".join(words_of(name))) is not None


def names_what_is_kept(name: str) -> bool:
    """Whether it names something that apps store about a visit, such as preferences."""
    words = words_of(name)
    of_searches = names_search(name) and not _KEPT_SEARCHES.isdisjoint(words)
    return of_searches or not _KEPT.isdisjoint(words)


def names_either(label: str) -> bool:
    """Whether the label is as common on buttons that read as on those that write: "Apply"."""
    return _EITHER.fullmatch(" ".join(words_of(label))) is not None


def names_heartbeat(name: str) -> bool:
    return "".join(words_of(name)) in _HEARTBEATS


def names_upkeep(name: str) -> bool:
    """Whether the message only keeps a connection going, as a ping or a handshake does."""
    return "".join(words_of(name)) in _UPKEEP


def names_subscription(name: str) -> bool:
    words = words_of(name)
    return _SUBSCRIBES.fullmatch(" ".join(words)) is not None and not write_word(words)


def names_channel(keys: Collection[str]) -> bool:
    return any(map(_CHANNELS.fullmatch, keys))
