"""A route: a pattern such as `/orders/:id` or `/#/reports`, with addresses that fit it."""

from typing import Literal

from pydantic import Field

from agent_test.model.record import Record, is_empty
from agent_test.model.steps import Step
from agent_test.model.traffic import SuspectGet

PageType = Literal["list", "list+detail", "create", "detail", "tool", "dashboard", "settings"]


class RouteDeclaration(Record):
    """Where the app's source code declares a route."""

    framework: str
    app: str = Field(description="The app's folder within the source.")
    file: str


class Route(Record):
    """A URL pattern of the app, with example URLs and what is known of how to reach it."""

    path: str = Field(
        description="The pattern, from the origin's root. Its query has only what names the page."
    )
    category: str = "General"
    page_type: PageType = "tool"
    parent: str | None = None
    known_actions: list[str] = Field(default_factory=list)
    examples: list[str] = Field(
        default_factory=list,
        description="Addresses to load, from the origin's root. Empty: `path` itself.",
    )
    look_alikes: list[str] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="Addresses that were folded in on weak evidence. Each is loaded.",
    )
    same_as: list[str] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="Other patterns that show the very same page, and so belong to this route.",
    )
    unseen: list[str] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="Those of its addresses that only hidden links or the source gave.",
    )
    guessed: bool = Field(
        default=False,
        exclude_if=is_empty,
        description="Its first address came from the source, not from a link.",
    )
    source: RouteDeclaration | None = Field(default=None, exclude_if=lambda source: source is None)
    ways: list[list[Step]] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="Behind a checkpoint: the steps to take in place of loading `examples`.",
    )
    clicks: list[list[Step]] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="If each of its addresses holds a token: the steps that follow a link to it.",
    )
    secret_examples: list[str] = Field(
        default_factory=list, exclude=True, repr=False, description="Those with a token."
    )
    linked_from: str | None = Field(
        default=None, description="The address of a page that leads here, if one is known."
    )

    @property
    def addresses(self) -> list[str]:
        """Its example URLs. Those with a token are never stored, and are a last resort."""
        return self.examples or self.secret_examples


class ExcludedPath(Record):
    """A path that will not be tested, and why."""

    path: str
    reason: str


class Discovery(Record):
    """The routes that discovery found, and those that it left out."""

    routes: list[Route] = Field(default_factory=list)
    excluded: list[ExcludedPath] = Field(default_factory=list)
    limits: list[str] = Field(default_factory=list, description="Limits that the crawl hit.")
    acted: list[SuspectGet] = Field(default_factory=list, exclude_if=is_empty)
    merged: list[str] = Field(
        default_factory=list,
        exclude=True,
        description="Routes that were given out before, and have since been folded into others.",
    )

    def unfilled(self) -> list[str]:
        """The patterns for which no address is known."""
        bare = (route for route in self.routes if not (route.addresses or route.clicks))
        return [route.path for route in bare if "/:" in route.path]

    def unlinked(self) -> list[str]:
        """The routes that were reached only because the source names them."""
        return [route.path for route in self.routes if route.guessed and not route.linked_from]
