"""What a finished route keeps for the end of the sweep, which a later run may have to make."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import Field

from agent_test.model.record import Record
from agent_test.model.steps import Step, Steps


@dataclass(frozen=True)
class Language:
    """One of three ways: the browser's setting, a parameter of the address, or a switch."""

    name: str
    preferred: str | None = None
    query: tuple[tuple[str, str], ...] = ()
    switch: Steps = ()  # from a page load
    back: Steps = ()  # likewise, if its switch has a known way to be set as it was

    def load(self, url: str) -> Step:
        if self.query:
            parts = urlsplit(url)
            query = urlencode(dict(parse_qsl(parts.query, True)) | dict(self.query))
            url = parts._replace(query=query).geturl()
        return Step(action="navigate", target=url, language=self.preferred)


class Closing(Record):
    """The route's late addresses and other languages are yet to be loaded."""

    languages: list[Language] = Field(
        default_factory=list, description="Those that the app's switches have given so far."
    )
