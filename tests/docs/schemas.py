"""Makes the JSON schemas of the config and of targets from their models, for scripts/schemas."""

import json
from pathlib import Path

from pydantic.json_schema import GenerateJsonSchema

from agent_test.config.config import CONFIG_NAME, Config
from agent_test.config.suite_settings import SuiteSettings
from agent_test.suite.targets.legacy import ALIASES, TargetInEitherDialect
from agent_test.suite.targets.model import REQUIRED_KEYS, Target

FOLDER = Path(__file__).parents[2] / "reference"


class ForEditors(GenerateJsonSchema):
    """Leaves out what would only clutter completion: titles, nulls and empty defaults."""

    def field_title_should_be_set(self, schema):
        return False

    def default_schema(self, schema):
        if schema["schema"]["type"] == "nullable" and not schema["schema"].get("metadata"):
            schema = schema | {"schema": schema["schema"]["schema"]}
        made = super().default_schema(schema)
        if made.get("default") in (None, "", [], {}):
            made.pop("default", None)
        return made

    def sort(self, value, parent_key=None):
        return value


def schema_of(model):
    schema = model.model_json_schema(
        ref_template="#/definitions/{model}", schema_generator=ForEditors
    )
    schema["definitions"] = schema.pop("$defs")
    return {"$schema": "http://json-schema.org/draft-07/schema#", **schema}


def config_schema():
    schema, of_suite = schema_of(Config), schema_of(SuiteSettings)
    for part in ("properties", "definitions"):
        schema[part] |= of_suite[part]
    return schema | {"title": CONFIG_NAME}


def target_schema():
    schema = schema_of(TargetInEitherDialect)
    for section in (schema, *schema["definitions"].values()):
        keys = section["properties"]
        for alias, key in ALIASES.items():
            if key in keys:
                keys[alias] = keys[key] | {"description": f"The same as {key}."}
    rules = [
        {
            "if": {"properties": {"adapter": {"const": adapter}}, "required": ["adapter"]},
            "then": {"required": list(keys)},
        }
        for adapter, keys in REQUIRED_KEYS.items()
    ]
    title = "A target of agent-test suite (*.target.yaml)"
    return schema | {"title": title, "description": Target.__doc__, "allOf": rules}


def render():
    made = {"config": config_schema(), "target": target_schema()}
    return {
        FOLDER / f"{name}.schema.json": json.dumps(schema, indent=2) + "\n"
        for name, schema in made.items()
    }


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text, encoding="utf-8", newline="\n")
