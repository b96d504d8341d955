"""Tells a link that carries out a command from one that leads to a page.

Neither label nor address is enough: "Delete old backups" may be an issue's title, and `/star` a
page. A link commands if one of them does, and the other agrees or leaves it open.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent_test.model.traffic import LinkPlace
from agent_test.policy import addresses, lexicon
from agent_test.policy.addresses import UrlName, operation
from agent_test.policy.lexicon import Meaning, vocabulary
from agent_test.policy.lexicon.names import words_of
from agent_test.policy.operations import Operation
from agent_test.policy.url_parts import UrlParts, may_be_id, names_form_token

_NAMES_AN_ACTION = re.compile("(action|cmd|command)$", re.I)
_COUNTED = re.compile(r"\(\d+\)$")  # "Trash (2)" is a list
_FLAGS = ("yes", "no", "on", "off", "true", "false")
_SWITCH_STATES = (*_FLAGS, "online", "offline", "enabled", "disabled", "active", "inactive")
_LONGEST_PARTICLE = 3
# "Mark as read" leads to `/read`, and "Reopen" to `/open`.
_STATES = ("read", "open")
# These take a state as well as an object: "Mark invoice as paid".
_SETS_A_STATE = "mark, set, make, flag"


@dataclass(frozen=True)
class _Label:
    text: str
    meaning: Meaning

    @property
    def size(self) -> int:
        """How many words it has beside the verb. A command has few, and a title more."""
        fillers = lexicon.listed(vocabulary.AFTER_A_VERB)
        objects = (word for word in self.meaning.objects if word not in fillers)
        size = sum(len(word) > _LONGEST_PARTICLE for word in objects)
        return min(size, max(size - 2, 1)) if self.meaning.has_verb_in(_SETS_A_STATE) else size

    @property
    def is_numbered(self) -> bool:
        """Whether it names a record by its number, as "Build 41" and "Run 5" do."""
        return self.meaning.grade != "verb" and any(map(str.isdigit, self.meaning.objects))


@dataclass(frozen=True)
class _Address:
    target: UrlParts
    language: str

    @cached_property
    def names(self) -> list[UrlName]:
        in_path = addresses.names_in(self.target.segments, self.target, self.language)
        return [*in_path, *addresses.names_in_query(self.target, self.language)]

    @property
    def last(self) -> UrlName:
        return self.names[-1] if self.names else UrlName("index", "", None)

    @cached_property
    def record_keys(self) -> list[str]:
        return [
            key
            for key, value in self.target.query
            if addresses.is_record_key(key)
            or (may_be_id(value) and not addresses.chooses_view(key))
            if not names_form_token(key)
        ]

    @property
    def has_record(self) -> bool:
        return bool(self.record_keys) or any(map(may_be_id, self.target.segments))

    @property
    def has_values(self) -> bool:
        return addresses.carries_values(self.target)

    @property
    def is_list(self) -> bool:
        return self.last.text.endswith("s") and "status" not in self.last.words

    @property
    def leads_on(self) -> bool:
        """Whether it names records, a view or a form."""
        return self.is_list or (self.last.meaning is not None and not self.last.meaning.acts)

    @cached_property
    def verbs(self) -> list[UrlName]:
        """The commands in the URL, none of which was enough by itself to stop it."""
        found = [name for name in self.names if name.is_last and not name.is_title]
        for key, value in self.target.query:
            if not addresses.chooses_view(key) and not addresses.is_record_key(key):
                description, keyed = f'"{key}={value[:40]}"', self.has_record
                texts = (key, value) if keyed and value.replace("-", "_").isidentifier() else (key,)
                for text in texts:
                    meaning = lexicon.meaning_of(text, self.language)
                    found.append(
                        UrlName(text, description, meaning, keyed=keyed, is_parameter=True)
                    )
        return [name for name in found if name.meaning and name.meaning.acts]


def action_in_link(
    labels: Sequence[str], target: UrlParts, language: str = "", *, place: LinkPlace = "page"
) -> Operation | None:
    """Returns the action that a link would carry out, or None if it only leads to a page.

    It weighs the link's text, title, aria-label and icon names together with its address.
    """
    if action := addresses.action_in_url(target):
        return action
    address = _Address(addresses.client_route(target) or target, language)
    labels = [text for text in labels if not _COUNTED.search(text) or address.has_record]
    read = [_Label(text, each) for text in labels if (each := lexicon.meaning_of(text, language))]
    shows = any(not each.meaning.acts and each.meaning.is_sure for each in read)
    commands = [each for each in read if each.meaning.acts]
    if shows:  # the text overrules an icon
        commands = [each for each in commands if not lexicon.is_icon(each.text)]
    commands = commands or _guessed(labels, address)
    label = min(commands, key=lambda each: (not each.meaning.is_sure, each.size), default=None)
    if label and _commands(label, address):
        return operation(label.meaning, f'the link "{label.text[:60]}"')
    if address.has_record and address.last.is_last and address.last.text in _FLAGS and not shows:
        return Operation("write", "the link sets a value of its record")  # `/4/rsvp/yes`
    if place != "page" and (why := _acts_beside_record(labels, label, address, shows=shows)):
        return Operation("write", why)
    if shows:
        return None
    if place == "icon" and address.has_record and not _icon_leads_on(labels[0], address):
        return Operation("write", f'nothing shows that the icon "{labels[0][:60]}" leads to a page')
    is_unread = label is None or not label.meaning.verb
    if is_unread and (action := _action_without_label(labels, address)):
        return action
    return _action_by_token(address, names_a_page=label is None and not _is_wordless(labels))


def _acts_beside_record(
    labels: Sequence[str], label: _Label | None, address: _Address, *, shows: bool
) -> str | None:
    """Returns why a link in a record's row is an action, or None.

    There a label is seldom a title, so less is needed to take a link for an act.
    """
    last, query, segments = address.last, address.target.query, address.target.segments
    keys = [key for key, _ in query if not addresses.chooses_view(key)]
    # The token, the record, and something more.
    if address.has_record and len(keys) > 2 and any(map(names_form_token, keys)):
        return "the link sets a value, under an anti-forgery token"
    if shows:
        return None
    for key, value in query if address.has_record else ():
        if _NAMES_AN_ACTION.search(key) and not _names_a_page(value, address.language):
            return f'"{key}={value[:40]}" names no page'
    is_list, leads_on = address.is_list, address.leads_on
    flags = [
        key for key, value in query if key in keys and value.lower() in (*_FLAGS, "0", "1", key)
    ]
    is_keyed = len(keys) > 1 or any(map(may_be_id, segments))
    in_query = is_keyed and not all(map(addresses.is_record_key, flags))
    in_query |= address.has_values and any(text.lower() in _SWITCH_STATES for text in labels)
    in_path = segments[-1:] in (("0",), ("1",)) and len(last.after) == 2  # `/status/9/0`
    is_state = last.follows_id and last.is_last and last.text.endswith("ed")  # `/7/delivered`
    if (in_query or in_path or is_state) and not leads_on:
        return "the link sets a value of its record"
    # `/loans/renew/8` and `/invoices/mail/8` have an action between the records and the id.
    is_action = last.precedes_id and last.is_last and bool(last.before) and not is_list
    named = (lexicon.unaccented(text).casefold() for text in labels if _is_wordless([text]))
    if is_action and last.meaning is None and last.text.casefold() in named:
        return f"{last.description} is what its label says, and no word for a page"
    if label is None or label.is_numbered or last.is_title:
        return None
    stated = label.meaning
    before = lexicon.meaning_of(last.parent, address.language)  # `/follow/ben`
    is_named = before is not None and before.verb == stated.verb != "" and not stated.objects
    is_a_record = leads_on or (_names_a_thing(last) and not (is_action and label.size <= 1))
    is_order = stated.is_sure or (label.size <= 1 and not leads_on)
    targets_record = is_order and (address.has_values or (address.has_record and not is_a_record))
    return f'the link "{label.text[:60]}" is a command' if targets_record or is_named else None


def _icon_leads_on(title: str, address: _Address) -> bool:
    """Whether an icon leads to a page, by its URL or by a title such as "Edit" or "History"."""
    if meaning := lexicon.meaning_of(title, address.language):
        return address.leads_on or not meaning.acts
    return address.leads_on or all(map(lexicon.is_known, words_of(title)))


def _names_a_page(action: str, language: str) -> bool:
    meaning = lexicon.meaning_of(action, language)
    if meaning and not meaning.acts:
        return meaning.verb != "add"
    return not (meaning and meaning.is_sure) and all(map(lexicon.is_known, words_of(action)))


def _is_wordless(labels: Sequence[str]) -> bool:
    """Whether the labels are only an icon, a count, or a word or two that the lexicon lacks."""
    word_lists = [lexicon.label_words(text) for text in labels if not lexicon.is_icon(text)]
    return all(len(each) < 3 and not any(map(lexicon.is_known, each)) for each in word_lists)


def _guessed(labels: Sequence[str], address: _Address) -> list[_Label]:
    """Guesses that beside a record a tick, a heart or an unknown word is a command."""
    if not (address.has_record and _is_wordless(labels)):
        return []
    if icon := next(filter(lexicon.is_command_icon, labels), None):
        return [_Label(icon, Meaning("commands", "verb", "", ()))]
    is_own_name = address.last.follows_id and address.last.is_last and not address.last.is_title
    unknown = (text for text in labels if lexicon.may_command(text, address.language))
    return [_Label(text, Meaning("commands", "either", "", ())) for text in unknown if is_own_name]


def _commands(label: _Label, address: _Address) -> bool:
    stated, last = label.meaning, address.last
    # "Update" mostly opens the form, but for `/update/7`, which ticks a task in many small apps.
    if stated.verb == "update" and last.meaning and not (last.precedes_id or address.has_values):
        return False
    if any(_agrees(label, name, address) for name in address.verbs):
        return True
    if _is_taken_by_script(label, address):
        return True
    if last.is_title or (addresses.is_in_flow(last) and not last.targets_record):
        return False
    if last.meaning and not last.meaning.acts and last.meaning.verb not in _STATES:
        # The address shows something or opens a form, unless it has all that the form would ask.
        is_filled = last.meaning.sense == "opens-form" and len(address.target.query) > 1
        return is_filled and stated.is_sure and label.size <= 1 and _says_more(label, address)
    # "Stick" leads to `bug_stick.php?id=7`.
    if (
        not stated.objects
        and stated.verb in last.words[1:]
        and last.targets_record
        and last.is_last
    ):
        return True
    if stated.sense == "signs-out":
        return address.has_values or not _names_a_thing(last)
    if not stated.is_sure and not (stated.sense == "destroys" and lexicon.is_icon(label.text)):
        is_opaque = not _names_a_thing(last) and (last.follows_id or last.keyed) and last.is_last
        is_short = not stated.objects or (last.follows_id and label.size <= 1)
        return is_short and (is_opaque or (address.has_record and _says_more(label, address)))
    if address.has_record:
        return _leaves_record_open(label, address)
    return _leaves_it_open(label, address)


def _is_taken_by_script(label: _Label, address: _Address) -> bool:
    """Whether a URL such as `category.php?id=7` may do what the label says, and not only show."""
    stated, named = label.meaning, address.last.meaning
    if not (stated.verb and address.record_keys) or label.is_numbered:
        return False
    shows = named is not None and not named.acts
    if stated.sense == "destroys":
        return stated.is_sure if not stated.objects else len(stated.objects) == 1 and not shows
    return stated.is_sure and not (stated.objects or shows or lexicon.dismisses(label.text))


def _agrees(label: _Label, name: UrlName, address: _Address) -> bool:
    """Whether the label and a verb of the address, each in doubt, settle it together."""
    stated, named = label.meaning, name.meaning
    assert named
    if (
        name.follows_id
        or name.parent == "action"
        or (name.rule and (name.keyed or address.has_values))
    ):
        return True
    if label.is_numbered:
        return False
    if name.targets_record:
        # `/post/7` is a post, whatever its title.
        is_same = stated.verb == named.verb or not (stated.verb and named.verb)
        is_plain = stated.is_sure and (named.is_sure or name.is_parameter or not stated.objects)
        return (is_same and stated.is_sure) or ((is_same or is_plain) and label.size <= 1)
    if label.text == name.text or addresses.is_in_flow(name):
        return False  # a user or a repository called `deploy`
    if name.is_parameter and not named.is_sure and stated.verb != named.verb:
        return False
    if name.follows_text_key and label.size == 0:
        return True
    if stated.has_verb_in(vocabulary.NEED_A_RECORD):
        return stated.sense == "destroys" and bool(label.size and name.before)
    if (
        stated.grade != "verb"
        and stated.sense != "destroys"
        and not (stated.objects or name.before)
    ):
        return False  # a menu's "Guide" or "Deploy"
    is_emphatic = stated.sense == "destroys" and bool(stated.objects) and label.size <= 1
    return (stated.is_sure and label.size <= 2) or (is_emphatic and bool(name.before))


def _names_a_thing(name: UrlName) -> bool:
    return bool(name.words) and lexicon.is_known(name.words[-1])


def _says_more(label: _Label, address: _Address) -> bool:
    """Whether the query does more than pick the record: `?u=9` may be all of a profile's."""
    stated, keys = label.meaning, [key for key, _ in address.target.query]
    if keys == address.record_keys[:1] and stated.sense != "destroys" and stated.verb != "add":
        return address.has_values and stated.grade == "verb" and not lexicon.is_known(keys[0])
    return address.has_values


def _leaves_record_open(label: _Label, address: _Address) -> bool:
    """Whether an address with no verb could do to its record what the label says."""
    stated, last = label.meaning, address.last
    is_thing = _names_a_thing(last)
    is_short = label.size <= 1 or (stated.sense == "destroys" and not is_thing)
    if not is_short or (label.is_numbered and is_thing):
        return False
    if lexicon.dismisses(label.text) and is_thing and not last.follows_id:
        return False  # "Cancel" leads back from a form
    if _says_more(label, address):
        return True
    if last.precedes_id:
        # `/t/7` is as short as an act's address, and more often a record's.
        is_act = len(last.text) > 2 or label.size == 0 or stated.sense == "destroys"
        has_value = len(last.after) > 1  # `/news/status/7/0`
        return (is_act and not is_thing) or (has_value and label.size == 0)
    is_list = last.text.endswith("s") and last.text != "status"
    return not is_thing or (any(map(may_be_id, last.before)) and not last.after and not is_list)


def _leaves_it_open(label: _Label, address: _Address) -> bool:
    """Like `_leaves_record_open`, for a URL that names no record, as most in a menu do."""
    stated, last = label.meaning, address.last
    if (
        label.size > 1
        or stated.has_verb_in(vocabulary.NEED_A_RECORD)
        or lexicon.dismisses(label.text)
    ):
        return False
    if stated.verb == "hide" and lexicon.listed(vocabulary.COLUMNS).intersection(stated.objects):
        return False  # it only changes how a table is shown
    before = lexicon.meaning_of(last.parent, address.language)  # `/cron/run/backup`
    has_text_key = before is not None and before.is_sure and before.verb == stated.verb
    is_opaque = not _names_a_thing(last) and len(last.words) == 1 and label.text != last.text
    values = (value.lower() for _, value in address.target.query if value)
    is_filter = any(value in label.text.lower() for value in values)
    return has_text_key or is_opaque or (address.has_values and not is_filter)


def _action_without_label(labels: Sequence[str], address: _Address) -> Operation | None:
    """Returns the action in the URL of a link whose label has no verb.

    The label of a switch is its state, and that of a vote its count.
    """
    last = address.last
    names_a_state = last.keyed and last.text.lower().endswith(("status", "_state"))
    if names_a_state and address.has_values and not last.rule:
        return Operation("write", f"{last.description} is given a record and a value")
    for name in address.verbs:
        meaning = name.meaning
        assert meaning
        if addresses.is_in_flow(name) or meaning.verb in ("", "update") or name.text in labels:
            continue
        is_switch = name.follows_id and name.text.lower() not in " ".join(labels).lower()
        is_flag = name.keyed and not name.before and meaning.is_sure and bool(meaning.objects)
        targets_record = name.targets_record and (meaning.is_sure or not name.precedes_id)
        is_free = meaning.grade == "verb" and not meaning.has_verb_in(vocabulary.NEED_A_RECORD)
        if is_switch or is_flag or (_is_wordless(labels) and (targets_record or is_free)):
            return operation(meaning, name.description, name.rule)
    return None


def _action_by_token(address: _Address, *, names_a_page: bool) -> Operation | None:
    """Takes a link with an anti-forgery token for an action.

    Apps guard only their acts against forgery, but for the few that guard every link.
    """
    target, meaning = address.target, address.last.meaning
    key = next((key for key, _ in target.query if names_form_token(key)), None)
    if key is None or target.parameter("client_id"):  # OpenID Connect has a nonce too
        return None
    is_menu = names_a_page and len(target.query) == 1 and not address.has_record
    if is_menu or (meaning and meaning.sense == "views"):
        return None
    return Operation("write", f'the link carries an anti-forgery token, "{key[:40]}"')
