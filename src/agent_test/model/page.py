"""What a page shows at one moment: its controls and a few facts about its content."""

from dataclasses import dataclass, field
from typing import Literal

from agent_test.model.flaws import Flaw, Violation
from agent_test.model.listings import Contents
from agent_test.model.results import PageInfo
from agent_test.model.steps import Locator
from agent_test.model.views import View

Gesture = Literal["click", "dblclick", "rightclick", "hover", "fill", "select"]


@dataclass(slots=True)
class FieldInfo:
    """What a form field holds and accepts."""

    type: str
    value: str = ""
    key: str = ""  # its name or id attribute
    placeholder: str = ""
    autocomplete: str = ""
    inputmode: str = ""
    pattern: str = ""
    min: str = ""
    max: str = ""
    min_length: int = 0
    max_length: int = 0
    required: bool = False
    options: list[str] = field(default_factory=list)  # of a select, less the chosen one


@dataclass(slots=True)
class Row:
    """The table row, list item or card that a control is in."""

    list: str  # names the list that it is in
    index: int
    size: int
    label: str
    tabular: bool
    traits: tuple[str, ...]  # what may set it apart: a status, a badge, a null in its record
    twins: int = 0  # identical rows that the scan of a long list skipped
    is_record: bool = False  # it is in a table, or shows a record that the API gave


@dataclass(slots=True)
class Control:
    """Something that a user can operate, such as a button, a link or a field."""

    ref: int  # valid while the element stays in its document
    role: str  # its ARIA role
    name: str  # its accessible name, so an `aria-label` wins over its text; cut at 80 characters
    gesture: Gesture  # how it is used, such as by a click or by typing
    shape: str  # where it sits in the markup, whatever its position among its siblings
    css: str  # a selector that finds it in its frame
    hint: str = ""  # icon and class names, and the title
    icon: str = ""  # tells nameless controls apart
    test_id: str | None = None
    href: str | None = None  # the absolute URL that a link leads to
    asks_first: bool = False  # a link that wants a confirmation before it is followed
    disabled: bool = False
    on: bool | None = None  # checked, selected, pressed or expanded
    submits: bool = False
    posts_to: str | None = None  # the address of the `method=post` form that it is in
    browses: bool = False  # its markup says that it pages, sorts, searches or unfolds
    language: str = ""
    entry: FieldInfo | None = None  # set for a form field
    row: Row | None = None
    heading: bool = False  # the control is in a table's header
    column: str = ""  # for one with no name, the heading that it is in
    shared: str | None = None  # names the navigation, header or footer that it is part of
    dialog: str | None = None
    floating: bool = False  # in a menu, popover or dialog above the page
    panel: str = ""  # the tab whose panel it is in
    form: int = 0  # controls of one form or dialog have the same number
    frame: str | None = None
    part: str = ""  # its own markup and that nearest around it, wherever in a page that stands
    wiring: str = ""  # alike for controls that have the same handlers
    # Set for a form's field or an anchor with no handler of its own, alike if they are built alike.
    plain: str = ""
    is_overheard: bool = False  # it is plain, but a handler further up gets its events
    glyph: str = ""  # for one with no name, the name of its icon

    def locator(self) -> Locator:
        return Locator(
            role=self.role,
            name=self.name,
            test_id=self.test_id,
            row=self.row.label if self.row and self.row.label != self.name else None,
            column=self.column or None,
            dialog=self.dialog or None,
            frame=self.frame,
            css=self.css,
        )


@dataclass(slots=True)
class Snapshot:
    """One scan of a page: its controls, its text and the signs of its state."""

    url: str = "about:blank"
    document: str = ""  # changes with each full load
    history_index: int = 0
    is_html: bool = True
    info: PageInfo = field(default_factory=PageInfo)
    controls: list[Control] = field(default_factory=list)
    # In closed menus and the like: each address, with its name and its icon's hint.
    hidden_links: dict[str, list[str]] = field(default_factory=dict)
    overlays: list[str] = field(default_factory=list)  # "role:name" of open dialogs and menus
    headings: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    refuses_input: bool = False  # a form marks a field as invalid
    text: str = ""  # the start of the main content
    skeleton: list[int] = field(default_factory=list)  # a digest of each kind of container
    text_length: int = 0
    digest: str = ""  # of all visible text
    stored: str = ""  # a digest of the web storage, and of the cookies that scripts see
    language: str = ""
    blank: bool = False
    has_served_row: bool = False  # the one row of its table came with the document
    unfilled: bool = False  # a short page has an empty list or box, where content would go
    busy: bool = False  # it shows a spinner, or says that it is loading
    awaits_content: bool = False  # it is busy, and not just in the navigation beside its content
    broken_images: list[str] = field(default_factory=list)
    notice: bool = False  # a cookie notice or a tour may lie over it
    sample_word: str = ""  # a word that a search of this page should find
    contents: Contents = field(default_factory=Contents)
    # The next four are filled in only where a page is judged.
    flaws: list[Flaw] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # of a short page, those that could be a title
    traceback: str = ""  # the first line of one that is most of the page
    violations: list[Violation] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # notes on what was too large to read
    view: View | None = None  # read only on a journey
    script_bytes: int = 0
    omitted: int = 0  # controls beyond the most that one scan lists
