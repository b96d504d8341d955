"""Reads one `*.target.yaml`, in aidlc-testagent's own dialect or that of its published example."""

import dataclasses
import re
from pathlib import Path
from typing import Any, get_args

from agent_test.config.sections import Readers, globs, milliseconds, section, word, words
from agent_test.config.yaml_values import Value
from agent_test.config.yamlfiles import YamlFile, read_yaml
from agent_test.suite.targets import model
from agent_test.suite.targets.model import Auth, Success, SuiteSettings, Target

NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")
NAME_RULE = "up to 64 letters, digits, - and _, as it names a folder"
ALIASES = {"grounding": "context", "successCriteria": "success"}
NEEDS = {
    "playwright-web": ("url",),
    "playwright-electron": ("executable",),
    "rest-api": ("spec", "base_url"),
    "appium-ios": ("app",),
}


def bare_target(name: str, settings: SuiteSettings) -> Target:
    """What a target is before its file says anything."""
    return Target(
        name=name,
        root=settings.root,
        output_dir=settings.root / "generated" / name,
        auth=Auth(store_state=settings.root / ".auth" / f"{name}.json"),
        approval=settings.defaults.approval,
        success=Success(max_heal_attempts=settings.defaults.max_heal_attempts),
    )


def read_target(path: Path, settings: SuiteSettings) -> Target:
    file = read_yaml(path)
    given = section(Value(file, (), {} if file.data is None else file.data), TARGET, ALIASES)
    if "name" not in given:
        raise file.error((), "a target needs a name, as in name: shop.")
    adapter = given.setdefault(
        "adapter", "playwright-electron" if "executable" in given else "playwright-web"
    )
    if missing := [key for key in NEEDS[adapter] if key not in given]:
        raise file.error(("adapter",), f"a {adapter} target needs {' and '.join(missing)}.")
    if "args" in given and adapter != "playwright-electron":
        raise file.error(("args",), "only a playwright-electron target takes args.")
    bare = bare_target(given["name"], settings)
    success = given.pop("success", {})
    if "max_heal_attempts" in given:
        success.setdefault("max_heal_attempts", given.pop("max_heal_attempts"))
    if "auto_approve" in given:
        given["approval"] = "auto" if given.pop("auto_approve") else "prompt"
    given |= {
        "path": path.absolute(),
        "private": _is_private(path, settings.root),
        "auth": _auth(file, dataclasses.replace(bare.auth, **_rooted(given.get("auth", {}), bare))),
        "scope": model.TargetScope(**_rooted(given.get("scope", {}), bare)),
        "success": dataclasses.replace(bare.success, **success),
    }
    return dataclasses.replace(bare, **_rooted(given, bare))


def _rooted(fields: dict[str, Any], target: Target) -> dict[str, Any]:
    return {
        key: target.root / each if isinstance(each, Path) else each for key, each in fields.items()
    }


def _is_private(path: Path, root: Path) -> bool:
    folder = path.resolve().parent
    return "private" in (folder.relative_to(root).parts if folder.is_relative_to(root) else ())


def _auth(file: YamlFile, auth: Auth) -> Auth:
    if auth.strategy == "external" and not auth.command:
        raise file.error(("auth",), "the strategy external needs the command that signs in.")
    return auth


def _auth_section(value: Value) -> dict[str, Any]:
    if isinstance(value.data, str):
        return {"strategy": AUTH["strategy"](value)}
    for key in value.mapping():
        if re.fullmatch(r"user_?(name)?|email|pass(word)?|token|credentials", str(key).lower()):
            message = "credentials stay out of this file. Name their variables in credentials_env."
            raise value.file.error((*value.place, key), message)
    given = section(value, AUTH)
    if given and "strategy" not in given:
        choices = ", ".join(get_args(model.AuthStrategy))
        raise value.file.error(value.place, f"auth needs a strategy: one of {choices}.")
    return given


def _variables(value: Value) -> tuple[str, ...]:
    """No message shows a value, since someone may have written the password itself."""
    listed = value.data if isinstance(value.data, list) else [value.data]
    names = tuple(name for each in listed for name in re.split(r"[,\s]+", str(each)) if name)
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in names):
        message = "credentials_env takes names of variables, as in APP_USER, APP_PASS."
        raise value.file.error(value.place, message)
    return names


def _name(value: Value) -> str:
    if not NAME.fullmatch(word(value)):
        raise value.wrong(NAME_RULE)
    return word(value)


def _path(value: Value) -> Path:
    try:
        return Path(word(value).replace("\\", "/")).expanduser()
    except RuntimeError:
        raise value.wrong("a path", " Its ~ names no user.") from None


def _arguments(value: Value) -> tuple[str, ...]:
    if isinstance(value.data, str) and " " in value.text():
        raise value.wrong("a list", " As in [main.js, --no-update].")
    return words(value)


def _must_pass(value: Value) -> bool | tuple[str, ...]:
    return words(value) if isinstance(value.data, list) else value.switch()


def _verbs(value: Value) -> tuple[str, ...]:
    verbs = (verb.strip().lower() for each in words(value) for verb in each.split(","))
    return tuple(filter(None, verbs))


AUTH: Readers = {
    "strategy": lambda value: value.choice(get_args(model.AuthStrategy)),
    "credentials_env": _variables,
    "store_state": _path,
    "command": lambda value: words(value) if isinstance(value.data, list) else value.text(),
    "cwd": _path,
    "steps_from": Value.text,
}
CONTEXT: Readers = dict.fromkeys(("requirements", "manual_tests", "business", "source"), globs)
SCOPE: Readers = {"feature": word, "requirement": _path, "diff": word, "include": words}
EXPLORE: Readers = {
    "strategy": lambda value: value.choice(get_args(model.ExploreStrategy)),
    "idle_timeout_ms": milliseconds,
}
SUCCESS: Readers = {
    "min_scenarios": lambda value: value.count(0),
    "must_pass": _must_pass,
    "max_heal_attempts": lambda value: value.count(0),
}
GUARDRAILS: Readers = {
    "on_destructive": lambda value: value.choice(get_args(model.OnDestructive)),
    "destructive_verbs": _verbs,
}
TARGET: Readers = {
    "name": _name,
    "adapter": lambda value: value.choice(get_args(model.Adapter)),
    "url": Value.url,
    "executable": _path,
    "args": _arguments,
    "spec": Value.text,
    "base_url": Value.url,
    "app": Value.text,
    "platform": word,
    "device": word,
    "perception": lambda value: value.choice(("dom", "accessibility", "schema")),
    "surface_guide": Value.text,
    "output_dir": _path,
    "auth": _auth_section,
    "context": lambda value: model.Grounding(**section(value, CONTEXT)),
    "scope": lambda value: section(value, SCOPE),
    "explore": lambda value: model.Explore(**section(value, EXPLORE)),
    "success": lambda value: section(value, SUCCESS),
    "guardrails": lambda value: model.Guardrails(**section(value, GUARDRAILS)),
    "auto_approve": Value.switch,
    "max_heal_attempts": lambda value: value.count(0),
}
