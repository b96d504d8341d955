"""The base of every record that is written to a file."""

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel


class Record(BaseModel):
    """A stored model. It keeps unknown keys, so files of other tools and releases stay whole."""

    model_config = ConfigDict(extra="allow", defer_build=True)


def is_empty(value: object) -> bool:
    """For a field's `exclude_if`, so that files have its key only while it says something."""
    return not value


def first_error(error: ValidationError) -> str:
    """Returns the first validation error as one line, with the key that it is about."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    return f"{place}: {first['msg']}" if place else first["msg"]


class CamelRecord(Record):
    """A stored model whose keys are in camelCase."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
    )
