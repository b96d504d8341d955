"""What a stage is set up from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from agent_test.model.errors import BadInput
from agent_test.model.events import Listener

from .jsonfiles import Json

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Scene:
    """A case's inputs, laid out in its folder and served."""

    root: Path  # the case's folder, which is also the run's output folder
    origin: str  # where its test data is served
    project_spec: Json
    state_block: Json
    mock_reviews: Sequence[Json]
    emit: Listener


def validated(model: type[Model], value: Json, name: str) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise BadInput(
            f"Correct the {name} or its overrides (see docs/stage-tests.md). {'; '.join(problems)}."
        ) from None
