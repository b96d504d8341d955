"""A company's private registry, with no uplink. Packages are published as npm would."""

import base64
import hashlib
import io
import json
import os
import tarfile

import seedkit

CONFIG = """
storage: ./storage
auth: {htpasswd: {file: ./htpasswd}}
web: {title: Lantern packages, gravatar: false}
uplinks: {}
packages:
  "@internal/*": {access: $authenticated, publish: $authenticated}
  "**": {access: $all, publish: $authenticated}
logs: {type: stdout, format: pretty, level: warn}
"""
PEOPLE = ["Zoë Müller", "Søren Lindqvist", "Amara Okafor", "José Peña", "Łucja Wójcik"]
NAMES = [
    *(f"@lantern/{name}" for name in ("core", "button", "charts", "dates", "forms", "icons")),
    *(f"@lantern/{name}" for name in ("i18n", "logger", "money", "router", "table", "theme")),
    *(f"@internal/{name}" for name in ("billing", "deploy", "flags", "reports")),
    *("eslint-config-lantern", "create-lantern-app", "lantern-cli", "postcode.js", "tide-tables"),
    *("retry-later", "slug-tools", "tiny-queue"),
]
VERSIONS = ["0.9.0", "1.0.0", "1.1.0", "1.1.1", "2.0.0"]
README = """# {name}

Shared code of the Lantern teams, maintained by {author}.

## Use

```js
const tool = require("{name}");
```

| Option | Default |
|---|---|
| `locale` | `en-GB` |
| `retries` | 3 |
"""
SERVER = (
    seedkit.HOME / "node_modules/.bin/verdaccio",
    *("--config", seedkit.DATA / "config.yaml", "--listen", seedkit.ADDRESS),
)


def person(number):
    return {"name": PEOPLE[number % 5], "email": f"dev{number % 5}@example.test"}


def manifest(number, name, version):
    short = name.rpartition("/")[2]
    fields = {
        "name": name,
        "version": version,
        "description": f"The {short} package that our apps share",
        "main": "index.js",
        "author": person(number),
        "license": ("MIT", "ISC", "Apache-2.0")[number % 3],
        "keywords": ["lantern", short],
        "readme": README.format(name=name, author=PEOPLE[number % 5]),
    }
    if number % 2:
        fields["dependencies"] = {"@lantern/core": "^0.9.0"}
        fields["devDependencies"] = {"eslint-config-lantern": "*"}
    if number % 3 == 0:
        home = f"https://git.example.test/lantern/{short}"
        fields |= {"homepage": home, "bugs": {"url": f"{home}/issues"}, "engines": {"node": ">=18"}}
        fields["repository"] = {"type": "git", "url": f"{home}.git"}
        fields["contributors"] = [person(number + 1), person(number + 2)]
    if name == "retry-later":
        fields["deprecated"] = "Use tiny-queue instead."
    return fields


def publish(fields, token):
    name, version = fields["name"], fields["version"]
    files = {"package.json": json.dumps(fields), "index.js": "module.exports = {};\n"}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    content, file = packed.getvalue(), f"{name}-{version}.tgz"
    dist = {
        "shasum": hashlib.sha1(content).hexdigest(),
        "tarball": f"{seedkit.URL}/{name}/-/{file}",
    }
    body = {
        "_id": name,
        "name": name,
        "readme": fields["readme"],
        "dist-tags": {"latest": version},
        "versions": {version: fields | {"_id": f"{name}@{version}", "dist": dist}},
        "_attachments": {
            file: {"data": base64.b64encode(content).decode(), "length": len(content)}
        },
    }
    seedkit.request(
        "PUT", "/" + name.replace("/", "%2f"), body, {"Authorization": f"Bearer {token}"}
    )


def seed():
    seedkit.write("config.yaml", CONFIG)
    with seedkit.running(*SERVER, ready="/-/ping"):
        account = {"name": "admin", "password": "demo-pass-123"}
        token = seedkit.request("PUT", "/-/user/org.couchdb.user:admin", account)["token"]
        for number, name in enumerate(NAMES):
            for version in VERSIONS[: 5 - number % 5]:
                publish(manifest(number, name, version), token)


os.environ["NODE_ENV"] = "production"
seedkit.main(seed, lambda: seedkit.run(*SERVER))
