"""The base of every record that is written to a file."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Keeps keys that it does not know, so that files of other tools and releases stay whole."""

    model_config = ConfigDict(extra="allow", defer_build=True)
