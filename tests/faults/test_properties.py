"""Seeded properties of the rules that a run's safety rests on. More stand beside each module."""

import itertools
import json
import shlex
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.agents.grants import Grant
from agent_test.agents.guard.command import our_command
from agent_test.agents.guard.rules import check_tool_call
from agent_test.config import files
from agent_test.model.patterns import RoutePatterns, fits
from agent_test.model.routes import Route
from agent_test.model.text import read_page_json
from agent_test.model.traffic import Mode, Request
from agent_test.policy import Policy, judge_request
from agent_test.run.agents.pictures import MAX_PER_REVIEWER, ReviewImage, cut_into_slices
from tests.fake_engine import URL, FakeEngine, a_finding, a_result
from tests.run_folder import RunFolder

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)
NOUNS = st.sampled_from(["api", "v2", "orders", "users", "search", "list", "7"])


def passes(method, address, body=None):
    request = Request(method, URL + address, "data", {}, body and json.dumps(body))
    return judge_request(request, Policy(frozenset({URL})), Mode.READ).allowed


@st.composite
def spellings(draw, word):
    """As a server would still read it: in capitals or not, and with any letter as an escape."""
    letters = draw(st.sampled_from((word, word.upper(), word.title())))
    return "".join(draw(st.sampled_from((each, f"%{ord(each):02x}"))) for each in letters)


@seeded
@given(
    st.lists(NOUNS, max_size=3),
    st.sampled_from(["delete", "destroy", "remove", "logout"]).flatmap(spellings),
    st.sampled_from(["", "/", "/7", ".json", ";v=1", "?page=2"]),
)
def test_a_get_that_names_a_change_is_stopped_however_it_is_spelled(nouns, verb, tail):
    start = "".join(f"/{each}" for each in nouns)
    assert passes("GET", f"{start}/orders{tail}")
    assert not passes("GET", f"{start}/{verb}{tail}")


@seeded
@given(
    st.lists(st.sampled_from(["{orders}", "query Q {me {id}}", "# mutation\n{me}"]), min_size=1),
    st.sampled_from(["mutation", "mutation Get", "# query\nmutation", ",\ufeff mutation List"]),
    st.randoms(use_true_random=False),
)
def test_one_mutation_anywhere_stops_a_batch(queries, opening, chance):
    batch = [{"query": each} for each in queries]
    assert passes("POST", "/graphql", batch)
    batch.insert(chance.randint(0, len(batch)), {"query": f"{opening} {{orders}}"})
    assert not passes("POST", "/graphql", batch)


ROOT = Path("/plugin").absolute()
OURS = f"{our_command(ROOT)} browser --session mine"
GRANT = Grant(job_id="j", agent="page-tester", session="mine", out=ROOT, prompt_file=ROOT / "j")
WORDS = st.text(st.sampled_from("a;&|$`'\"\\\n #("), max_size=6)


@seeded
@given(
    st.lists(
        WORDS.map(lambda word: f"{OURS} fill @e1 {shlex.quote(word)}"), min_size=1, max_size=4
    ),
    st.sampled_from(
        ["echo a b c d", OURS.replace("mine", "other") + " snapshot", f"X=1 {OURS} back"]
    ),
    st.sampled_from(["; ", " && ", "\n"]),
    st.randoms(use_true_random=False),
)
def test_one_foreign_command_anywhere_has_a_line_denied(commands, foreign, joint, chance):
    def verdict():
        call = {"command": joint.join(commands)}
        return check_tool_call("Bash", call, GRANT, plugin_root=ROOT).verdict

    assert verdict() == "allow"
    commands.insert(chance.randint(0, len(commands)), foreign)
    assert verdict() == "deny"


PATTERNS = st.lists(st.sampled_from(["shop", "blog", "sale", ":id"]), min_size=1, max_size=3)


@seeded
@given(st.lists(PATTERNS.map("/".join), min_size=1, max_size=6, unique=True), st.data())
def test_routes_fold_alike_in_whatever_order_they_were_met(patterns, data):
    routes = [Route(path=f"/{each}") for each in patterns]
    folder, other = RoutePatterns(routes), RoutePatterns(data.draw(st.permutations(routes)))
    for route in routes:
        address = route.path.replace(":id", data.draw(st.sampled_from(["red-cup", "7"])))
        assert folder.pattern(address) == other.pattern(address) == route.path
        assert fits(route.path, address)


@seeded
@given(st.lists(st.integers(0, 4) | st.integers(0, 70), max_size=9))
def test_slices_hold_each_picture_once_and_split_only_a_phase_that_is_too_large(counts):
    phases = [
        [ReviewImage(Path(f"{p:02}-{n}.png")) for n in range(c)] for p, c in enumerate(counts)
    ]
    pictures = list(itertools.chain(*phases))

    slices = cut_into_slices(pictures)

    assert list(itertools.chain(*slices)) == pictures
    assert all(0 < len(part) <= MAX_PER_REVIEWER for part in slices)
    assert len(slices) < 2 or len(slices[0]) > 2
    edges = set(itertools.accumulate(map(len, slices[1:-1]), initial=sum(map(len, slices[:1]))))
    starts = itertools.accumulate(counts, initial=0)
    for start, count in zip(starts, counts, strict=False):
        if (
            count <= MAX_PER_REVIEWER and start > 2
        ):  # a tiny first slice borrows from the next phase
            assert not edges & set(range(start + 1, start + count))


@seeded
@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "\\", "\\ud83d", '"', "😀"])).map("".join))
def test_json_from_a_page_loses_only_halves_of_pairs(text):
    as_a_page_has_it = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert read_page_json(json.dumps(text)) == as_a_page_has_it


class PowerCut(BaseException):
    """Nothing is written from here on, whatever handles it."""


def dying_after(count):
    real, written = files._replace, itertools.count()

    def replace(draft, path):
        if next(written) >= count:
            raise PowerCut
        real(draft, path)

    return mock.patch.object(files, "_replace", replace)


@pytest.mark.slow
def test_a_run_that_stops_between_any_two_writes_resumes_to_the_same_end():
    def end_of(out):
        state = out.state
        done = {each["route"]: each["status"] for each in state["completed"]}
        names = sorted(
            path.name for path in (*out.reports.iterdir(), *out.reports.parent.iterdir())
        )
        return done, state["pending"], state["meta"]["status"], out.findings, names

    ends = []
    for count in itertools.count():
        with tempfile.TemporaryDirectory() as root:
            out = RunFolder(Path(root))
            try:
                with dying_after(count):
                    out.run(an_engine(), yes=True)
            except PowerCut:
                out.run(an_engine(), yes=True)
                ends.append(end_of(out))
            else:
                assert len(ends) > 15
                assert ends == [end_of(out)] * len(ends)
                return


def an_engine():
    return FakeEngine(results={"/orders": a_result("/orders", findings=[a_finding("/orders")])})
