"""The base class and the field types of the pydantic models for the config and for targets.

A key of a file is one field, such as `workers: Count = Field(4, description="...")`. Its type says
how a person may write the value. A model that is built in code takes plain Python values.
"""

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import CoreSchema, PydanticUndefined

from agent_test.config import values
from agent_test.config.values import InvalidValue, must_be

T = TypeVar("T")

_NOT_A_KEY = SkipJsonSchema()  # type: ignore[type-arg]


class Section(BaseModel):
    """A set of keys in a YAML file. A blank key counts as absent, and an unknown one is refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def read(cls, data: object, folder: Path) -> Self:
        """From the data of a file whose paths start at `folder`. Raises InvalidValue."""
        try:
            return cls.model_validate(data, context=folder)
        except ValidationError as error:
            raise _mistakes(error)[0] from None

    @classmethod
    def file_keys(cls) -> list[str]:
        return [name for name, each in cls.model_fields.items() if _NOT_A_KEY not in each.metadata]

    @classmethod
    def spellings(cls, data: object) -> dict[str, Any]:
        """The keys that `data` has, each with its spelling there."""
        values.entries(data, cls.file_keys())
        return {key: key for key in values.mapping(data)}

    @classmethod
    def check_keys(cls, given: Mapping[str, object]) -> None:
        """Override to refuse a file's keys before their values are read. A blank one is None."""

    def checked(self) -> Self:
        """Override to refuse a file's values that do not go together."""
        return self

    def with_defaults(self, **defaults: object) -> Self:
        """Fills in the fields that were not given, for defaults that depend on other things."""
        unset = {key: each for key, each in defaults.items() if key not in self.model_fields_set}
        return self.model_copy(update=unset)

    @model_validator(mode="wrap")
    @classmethod
    def _from_file(
        cls, data: Any, handler: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        if info.context is None or isinstance(data, cls):
            return handler(data)
        written = cls.spellings(data)
        given = {name: data[key] for name, key in written.items() if name in cls.model_fields}
        cls.check_keys(given)
        try:
            section = handler(values.entries(given))
        except ValidationError as error:
            line_of = {name: index for index, name in enumerate(written)}
            first = min(_mistakes(error), key=lambda each: line_of.get(each.place[0], math.inf))
            first.place = (written.get(first.place[0], first.place[0]), *first.place[1:])
            raise first from None
        return section.checked()


class AnyCaseSection(Section):
    """A section whose keys may also be in camelCase, kebab-case or capitals."""

    aliases: ClassVar[Mapping[str, str]] = {}  # further names, each with the key that it means

    @classmethod
    def spellings(cls, data: object) -> dict[str, Any]:
        return values.spellings(data, cls.file_keys(), cls.aliases)


def _mistakes(error: ValidationError) -> list[InvalidValue]:
    found = []
    for each in error.errors():
        mistake = each.get("ctx", {}).get("error")
        if not isinstance(mistake, InvalidValue):  # pydantic's own, for a field of a plain type
            mistake = InvalidValue(f"is not valid: {each['msg']}.", after_key=True)
        mistake.place = (*each["loc"], *mistake.place)
        found.append(mistake)
    return found


def read_by(convert: Callable[[Any], object], written: Any = PydanticUndefined) -> BeforeValidator:
    """For `Annotated`: `convert` turns what a file says into the field's value.

    `written` is the type that the JSON schema gives, if it is not the field's own.
    """
    return read_with_folder(lambda data, _folder: convert(data), written)


def read_with_folder(convert: Callable[[Any, Path], object], written: Any) -> BeforeValidator:
    """As `read_by`, for a value with paths in it: `convert` also gets the folder they start at."""

    def validate(data: object, info: ValidationInfo) -> object:
        return data if info.context is None else convert(data, info.context)

    return BeforeValidator(validate, json_schema_input_type=written)


def matching(pattern: str, wanted: str) -> BeforeValidator:
    """For `Annotated[str, ...]`: text that matches `pattern`, which `wanted` puts into words."""

    def convert(data: object) -> str:
        if not re.fullmatch(pattern, values.text(data)):
            raise must_be(wanted, data)
        return values.text(data)

    return read_by(convert)


def amount_of(unit: str) -> BeforeValidator:
    """For `Annotated[float, ...]`: a number above 0."""

    def convert(data: object) -> float:
        if not 0 < values.number(data) < math.inf:
            raise must_be(f"a number of {unit} above 0", data)
        return values.number(data)

    return read_by(convert, Annotated[float, Field(gt=0)])


def _percent(data: object) -> float:
    if not 0 <= values.number(data) <= 100:
        raise must_be("a number from 0 to 100", data)
    return values.number(data)


def _choice(literal: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
    convert = read_by(lambda data: values.choice(data, get_args(literal)))
    return convert.__get_pydantic_core_schema__(literal, handler)


def _one_or_a_list(schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
    listed = handler(schema)
    return {"anyOf": [listed, listed["items"]]}


NotAKey = Annotated[T, _NOT_A_KEY]  # a field that the code fills in
OneOf = Annotated[T, GetPydanticSchema(_choice)]  # of a `Literal`, in any case
Many = Annotated[  # a list, or a single value
    tuple[T, ...],
    read_by(lambda data: data if isinstance(data, list) else [data]),
    GetPydanticSchema(get_pydantic_json_schema=_one_or_a_list),
]
Text = Annotated[str, read_by(values.text)]
Word = Annotated[str, read_by(values.word, str | float)]  # text that may look like a number
Url = Annotated[str, read_by(values.url)]
FilePath = Annotated[
    Path, read_with_folder(lambda data, folder: values.path(values.word(data), folder), str)
]
Glob = Annotated[str, read_by(lambda data: values.text(data).replace("\\", "/"))]
Switch = Annotated[bool, read_by(values.switch)]
Count = Annotated[int, read_by(values.whole_number, Annotated[int, Field(ge=1)])]
CountOrZero = Annotated[
    int, read_by(lambda data: values.whole_number(data, 0), Annotated[int, Field(ge=0)])
]
Percent = Annotated[float, read_by(_percent, Annotated[float, Field(ge=0, le=100)])]
Seconds = Annotated[float, amount_of("seconds")]
Megabytes = Annotated[float, amount_of("megabytes")]
Milliseconds = Annotated[int, read_by(values.milliseconds, float | str)]
