"""What the name of an endpoint, a procedure or an event says that it does."""

import itertools
import re
from collections.abc import Sequence
from functools import lru_cache

from agent_test.core.policy.operations import Operation
from agent_test.core.words import split_words

Words = Sequence[str]


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


DESTROYS = word_set(
    """delete remove destroy purge wipe erase revoke deactivate terminate truncate uninstall
    unpublish unsubscribe unlink löschen loeschen entfernen supprimer effacer eliminar borrar
    excluir apagar deletar elimina rimuovi cancella verwijder verwijderen usun usuń udalit
    удалить hapus 删除 削除 삭제"""
)
# Verbs that are seldom nouns: one of them anywhere in a name makes it a write.
_WRITES = DESTROYS | word_set(
    """create update upsert insert save saved add set put patch edit modify write submit send mark
    toggle approve reject cancel clear reset rename move assign unassign enable disable activate
    publish restore increment decrement generate regenerate reindex rebuild replace mutate mutation
    execute exec apply confirm accept dismiss acknowledge del persist"""
)
# Also nouns (`getRun`, `/import/list`), so they count only as the first word of the last name.
_LEADING_WRITES = word_set(
    """run start stop import upload sync share pin star like follow track log record store new copy
    clone merge archive lock unlock claim register subscribe join pay refresh index schedule"""
)
_READS = word_set("get search find lookup describe retrieve autocomplete typeahead suggest")
_LEADING_READS = _READS | word_set("list query fetch load count filter browse preview aggregate")
_TRAILING_READS = word_set("get search msearch mget query list count lookup autocomplete")
_READ_NAMES = re.compile(
    "(get)?by(id|ids|slug|name)|run(aggregation)?query|suggestions|facets|whoami|userinfo"
    "|introspect|paginated?|datatables?"
)
# `search-history` and `query_template` are things to store, not reads.
_KEPT_SEARCHES = word_set(
    "history alert alerts index indexes log logs template templates preset presets click clicks"
)
_KINDS_OF_SET = word_set("data rule result record change attribute feature question")
_NO_READS = re.compile("get(started|intouch|involved|access)|recent(search|query)")
_JOINERS = word_set("and or then")

_SIGN_OUT = re.compile(
    r"\b(log ?(out|off)|sign ?out|end ?session|(destroy|kill|invalidate) session|abmelden|ausloggen"
    r"|d[eé]connexion|cerrar ?sesi[oó]n|uitloggen|afmelden|wyloguj|dologout)\b|^(sair|salir)$"
)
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
    return _SIGN_OUT.search(" ".join(words)) is not None


def names_sign_in(words: Words) -> bool:
    return _SIGN_IN.search(" ".join(words)) is not None


def names_account_change(words: Words) -> bool:
    """A bare `update` is none: Livewire sends everything to one, the sign-in too."""
    alters = _ALTERS.intersection(words) and (
        _OF_AN_ACCOUNT.intersection(words) or names_sign_in(words)
    )
    return bool(alters) or _ACCOUNT_CHANGE.search(" ".join(words)) is not None


def names_only_sign_in(name: str, context: Words = ()) -> bool:
    """`login`, `verifyOtp`, or `token` within `auth`; not `sessions`, or `activity` within it."""
    words = words_of(name)
    if write_word([word for word in words if word not in ("submit", "confirm")]):
        return False
    if words and _ALSO_RECORDS.union(("verify", "check", "validate")).issuperset(words):
        words = (*context, *words)
    elif not words or words[0] in ("last", "track", "record") or words[-1] in _KEPT_SEARCHES:
        return False
    return names_sign_in([word for word in words if word not in _ALSO_RECORDS])


def names_refresh(name: str, context: Words = ()) -> bool:
    """`refreshToken`, or `refresh` within `auth`; not `refreshFeed` or `refreshApiToken`."""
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
    return next((word for word in verbs if word in _WRITES), None)


def names_write(words: Words) -> bool:
    return write_word(words) is not None or bool(words and words[0] in _LEADING_WRITES)


def names_read(name: str) -> bool:
    """`listItems`, `item.list`, `eth_getBalance`. Never `read`, which often means "mark read"."""
    if write_word(words_of(name)):
        return False
    words = words_of(re.split("[./:]", name)[-1])
    if _READ_NAMES.fullmatch("".join(words)):
        return True
    if not words or words[0] in _LEADING_WRITES or _JOINERS.intersection(words):
        return False
    if _NO_READS.fullmatch("".join(words)):
        return False
    if words[0] in ("search", "query", "filter") and words[-1] in _KEPT_SEARCHES:
        return False
    return (
        words[0] in _LEADING_READS
        or words[-1] in _TRAILING_READS
        or (len(words) > 2 and words[1] in ("get", "search", "find"))
    )


def named_operation(name: str) -> Operation:
    """A procedure call, of which only the name is known."""
    words = words_of(name)
    if names_sign_out(words):
        return Operation("sign-out", f"{name} signs out", name)
    if DESTROYS.intersection(words):
        return Operation("destructive", f"{name} names a destructive act", name)
    if names_refresh(name):
        return Operation("refresh", "refreshes the sign-in", name)
    if names_read(name):
        return Operation("read", f"{name} names a read", name)
    return Operation("write", f"{name} is not plainly a read", name)
