"""Gitea with made-up users, repositories, issues, pull requests, releases and a wiki."""

import base64
import itertools
import random
from typing import Any

import seedkit

GITEA = (*seedkit.UNPRIVILEGED, "gitea", "-w", seedkit.DATA, "-c", seedkit.DATA / "app.ini")
SETTINGS = f"""
APP_NAME = Harbor Code
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {seedkit.PORT}
ROOT_URL = {seedkit.URL}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {seedkit.DATA}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[openid]
ENABLE_OPENID_SIGNIN = false
ENABLE_OPENID_SIGNUP = false
"""
PASSWORD = "Harbor-qa-2026"
USERS = {"jonas": "Jonas Weber", "priya": "Priya Nair", "tomas": "Tomás Ortega", "lin": "Lin Yue"}
REPOSITORIES = {
    "billing": "Invoices and payments",
    "tracker": "Shipment tracking",
    "handbook": "How we work",
}
BILLING = "/repos/harbor/billing"
FILES = {
    "src/invoice.py": "def total(lines):\n    return sum(l.qty * l.price for l in lines)\n",
    "src/tax.py": "RATE = 0.19\n",
    "docs/rates.csv": "country,rate\nDE,19\nFR,20\n",
}
MILESTONES = {"Spring release": "2027-03-01", "Summer release": "2027-06-15"}
PARTS = [
    *("Invoice PDF", "Tax rounding", "Credit note", "Reminder mail"),
    *("Currency picker", "CSV export", "Customer search"),
]
FAULTS = [
    *("is slow for large accounts", "shows the wrong date"),
    *("needs a German translation", "fails on an empty address"),
]
TRACKER_ISSUES = [
    *("Map is blank in port view", "Add ETA column", "Container numbers are cut off"),
    *("Support rail legs", "Delay alerts", "Dark theme"),
]
headers: dict[str, str] = {}


def api(method: str, path: str, body: object = None, user: str | None = None) -> Any:
    sent = headers | ({"Sudo": user} if user else {})
    return seedkit.request(method, f"/api/v1{path}", body, sent)


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def add_people() -> None:
    organization = {"full_name": "Harbor Logistics", "description": "Freight software"}
    for user, name in USERS.items():
        account = {"username": user, "password": PASSWORD, "must_change_password": False}
        api("POST", "/admin/users", {**account, "full_name": name, "email": f"{user}@harbor.test"})
    api("POST", "/orgs", {"username": "harbor", **organization})
    units = [f"repo.{each}" for each in ("code", "issues", "pulls", "releases", "wiki", "projects")]
    rights = {"permission": "write", "includes_all_repositories": True, "units": units}
    team = api("POST", "/orgs/harbor/teams", {"name": "Developers", **rights})["id"]
    for user in USERS:
        api("PUT", f"/teams/{team}/members/{user}")


def add_repositories() -> None:
    start = {"auto_init": True, "readme": "Default"}
    usual = {**start, "license": "MIT", "issue_labels": "Default", "default_branch": "main"}
    for name, description in REPOSITORIES.items():
        api("POST", "/orgs/harbor/repos", {"name": name, "description": description, **usual})
    api("POST", "/user/repos", {"name": "dotfiles", "private": True, **start})
    for path, text in FILES.items():
        commit = {"content": encoded(text), "message": f"Add {path}"}
        api("POST", f"{BILLING}/contents/{path}", commit)


def add_issues() -> None:
    milestones = [
        api("POST", f"{BILLING}/milestones", {"title": title, "due_on": f"{day}T00:00:00Z"})["id"]
        for title, day in MILESTONES.items()
    ]
    labels = [label["id"] for label in api("GET", f"{BILLING}/labels")]
    people = [*USERS, "mara"]
    for index, (fault, part) in enumerate(itertools.product(FAULTS, PARTS)):
        issue = {
            "title": f"{part} {fault}",
            "body": "Seen on staging.\n\n- [ ] reproduce\n- [ ] fix",
            "labels": random.sample(labels, 2),
            "milestone": milestones[index % 2],
            "assignees": [random.choice(people)],
        }
        number = api("POST", f"{BILLING}/issues", issue, random.choice(people))["number"]
        if index % 3 == 0:
            comment = {"body": "I can reproduce this, @mara."}
            api("POST", f"{BILLING}/issues/{number}/comments", comment, "priya")
        if index % 5 == 4:
            api("PATCH", f"{BILLING}/issues/{number}", {"state": "closed"})
    for title in TRACKER_ISSUES:
        issue = {"title": title, "body": "From the ops team."}
        api("POST", "/repos/harbor/tracker/issues", issue, "lin")


def add_pulls_releases_and_wiki() -> None:
    for branch, path in (("fix-rounding", "src/round.py"), ("add-swiss-vat", "src/ch.py")):
        commit = {"content": encoded("VALUE = 8.1\n"), "message": branch, "new_branch": branch}
        api("POST", f"{BILLING}/contents/{path}", commit)
        title = branch.replace("-", " ").capitalize()
        pull = {"head": branch, "base": "main", "title": title, "body": "Closes #2"}
        api("POST", f"{BILLING}/pulls", pull, "jonas")
    for tag in ("v1.0.0", "v1.1.0"):
        release = {"tag_name": tag, "name": f"Billing {tag}", "body": "Fixes and speed-ups."}
        api("POST", f"{BILLING}/releases", release)
    for title in ("Home", "Runbook"):
        text = encoded(f"# {title}\n\nAsk in the billing channel.\n")
        api("POST", f"{BILLING}/wiki/new", {"title": title, "content_base64": text})


def fill() -> None:
    random.seed(7)
    headers["Authorization"] = f"Basic {encoded(f'mara:{PASSWORD}')}"
    token = api("POST", "/users/mara/tokens", {"name": "seed", "scopes": ["all"]})["sha1"]
    headers["Authorization"] = f"token {token}"
    add_people()
    add_repositories()
    add_issues()
    add_pulls_releases_and_wiki()


def seed() -> None:
    seedkit.write("app.ini", SETTINGS)
    seedkit.run(*GITEA, "migrate")
    seedkit.run(
        *(*GITEA, "admin", "user", "create", "--admin", "--must-change-password=false"),
        *("--username", "mara", "--password", PASSWORD, "--email", "mara@harbor.test"),
    )
    with seedkit.running(*GITEA, "web", ready="/api/healthz"):
        fill()
        seedkit.run(*GITEA, "manager", "flush-queues")


def serve() -> None:
    seedkit.write("app.ini", SETTINGS)
    seedkit.run(*GITEA, "web")


seedkit.main(seed, serve)
