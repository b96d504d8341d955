"""The walk through every control of one route, which several tabs may share."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Iterable, Iterator

from agent_test.engine.site import Site
from agent_test.model.edges import Edge
from agent_test.model.obstacles import Obstacle
from agent_test.model.page import Snapshot
from agent_test.model.patterns import PARAMETER
from agent_test.model.results import ActionNode, walk_nodes
from agent_test.model.steps import Steps
from agent_test.sweep.earlier_nodes import take_fields
from agent_test.sweep.evidence import Evidence, RouteScreenshots, UnconfirmedFinding
from agent_test.sweep.links import FoundLink, links_on, unsafe_links_on
from agent_test.sweep.move import Move, MoveQueue, Tier
from agent_test.sweep.page_cache import PageCache
from agent_test.sweep.page_state import PageState
from agent_test.sweep.pairs import Pairing
from agent_test.sweep.similar_controls import was_tried
from agent_test.sweep.step_log import StepLog
from agent_test.sweep.survey import Survey
from agent_test.sweep.tree import ActionTree
from agent_test.sweep.widgets.trials import Trial

MOVES_IN_A_TRIAL = 4
_POLL_SECONDS = 0.05
_HANGS_TO_WAIT = 10  # for a move of another route, which may hold several loads
_WAITING = "its turn has not come yet"


class Walk:
    """The state of one route's walk: its moves, its findings so far, and its deadline.

    With no `screenshots` it only looks for links, and runs no checks. `nodes` are what earlier
    walks of the route have left.
    """

    def __init__(
        self,
        site: Site,
        route: str,
        screenshots: RouteScreenshots | None = None,
        pages: PageCache | None = None,
        nodes: Iterable[ActionNode] = (),
        *,
        last_phase: bool = False,
    ) -> None:
        self._pages = pages
        self.site = site
        self.route = route
        self.screenshots = screenshots
        self.last_phase = last_phase
        self.move_queue = MoveQueue()
        self.tree = ActionTree(site, route, self.move_queue, list(nodes), last_phase=last_phase)
        self.evidence = Evidence(site, route)
        self.log = StepLog(site)
        self.survey = Survey(site)
        self.links: dict[tuple[str, str, bool], FoundLink] = {}
        self.edges: list[Edge] = []
        self.limits: list[str] = []
        self.pairing = Pairing(site.limits.query_pairs_per_route)
        self.home: Snapshot | None = None  # the first example, as it loaded
        self.home_path: Steps = ()
        self.richest: PageState | None = None  # the example whose list has most for the trials
        self.needs_steps = False  # it lies behind a checkpoint, so a page load does not lead back
        self.exits: dict[str, Steps] = {}  # the steps that led to addresses of other routes
        self.deadline = 0.0  # by `time.monotonic`; 0 while no move may be made
        self.waits: Counter[str] = Counter()  # for each kind of spinner
        self.trials: list[Trial] = []  # of its widgets, once the walk itself is over
        self.found_by_trials: set[str] = set()
        self._tabs_at_trials = 0
        self.made = self.trials_made = 0  # by all walks of the route
        self._replayed: dict[int, UnconfirmedFinding] = {}
        # Shared controls that another route has taken on, each with its node there.
        self._left_to_other_routes: list[tuple[Move, ActionNode]] = []
        self._change = asyncio.Event()

    @property
    def deadline(self) -> float:
        """By `limits.route_seconds`. It moves on by the waits for the rate or a back-off."""
        at, held = self._deadline
        return at and at + self.site.rate_limiter.held - held

    @deadline.setter
    def deadline(self, at: float) -> None:
        self._deadline = at, self.site.rate_limiter.held

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self.deadline and not self.site.is_out_of_time

    @property
    def is_at_a_limit(self) -> bool:
        """Whether the route has spent its own time or actions, so that no later walk has any."""
        is_late = 0 < self.deadline <= time.monotonic()
        return is_late or self.made >= self.site.limits.actions_per_route

    @property
    def is_thorough(self) -> bool:
        """False in a sweep for a suite, which skips screenshots, axe-core and widget trials."""
        return self.screenshots is not None and self.site.sweep.on_control_used is None

    @property
    def pages(self) -> PageCache | None:
        """The page cache, or None where each step has to be really performed."""
        return self._pages if self.is_thorough and not self.needs_steps else None

    @property
    def backlog(self) -> int:
        """How many moves another tab could still take on."""
        if self.trials:  # each takes several
            return MOVES_IN_A_TRIAL * len(self.trials) * self.has_time
        return len(self.move_queue) if self._may_go_on() and not self._tabs_at_trials else 0

    @contextlib.contextmanager
    def running_trials(self) -> Iterator[None]:
        self._tabs_at_trials += 1
        try:
            yield
        finally:
            self._tabs_at_trials -= 1
            self._change.set()

    async def until_trials_end(self) -> None:
        while self._tabs_at_trials:
            self._change.clear()
            await self._change.wait()

    def moves_left(self) -> list[Move]:
        """But for the scroll, which each walk makes, and those that other routes have taken on."""
        tried = self.site.sweep.shared_controls
        return [
            move
            for move in self.move_queue.unmade()
            if (move.control or move.opener) and (move.is_repeat or move.shared_key not in tried)
        ]

    def candidates(self) -> list[UnconfirmedFinding]:
        """The findings that have yet to be replayed."""
        return [e for e in self.evidence.unconfirmed.values() if id(e) not in self._replayed]

    def take_candidates(self) -> list[UnconfirmedFinding]:
        candidates = self.candidates()
        self._replayed |= {id(each): each for each in candidates}
        return candidates

    def is_too_early(self, link: FoundLink) -> bool:
        """Whether it takes the clicks on the other rows to tell if its address names a record."""
        by_script = link.row and link.control and not link.control.href
        return bool(by_script) and self.site.patterns.key(link.url)[-1:] != (PARAMETER,)

    def add_links(self, links: Iterable[FoundLink]) -> None:
        for link in links:
            if (key := (link.url, link.column, link.is_unsafe)) not in self.links:
                self.links[key] = link

    def add_links_on(self, page: Snapshot) -> None:
        self.add_links(links_on(page))
        self.add_links(unsafe_links_on(page))

    async def next_move(self, last: Move | None, *, stay: bool) -> Move | None:
        """The move to make after `last`. With `stay`, None comes only when all tabs are done."""
        if last:
            self.finish(last)
        while True:
            while move := self.move_queue.pop(near=last, only_awaiting_load=not self._may_go_on()):
                if move.pending_load or self._claim(move):
                    self.made += not (move.pending_load or move.is_repeat)
                    return move
                self.move_queue.done(move)
            if stay and self.move_queue.in_progress:
                self._change.clear()
                await self._change.wait()
            elif not (stay and await self._retry_shared_controls()):
                return None

    async def _retry_shared_controls(self) -> bool:
        """Queues the shared controls that were left to another route, which then failed at them."""
        moves, self._left_to_other_routes = self._left_to_other_routes, []
        give_up = time.monotonic() + self.site.limits.hang_seconds * _HANGS_TO_WAIT
        while not all(was_tried(model) for _, model in moves) and time.monotonic() < give_up:
            await asyncio.sleep(_POLL_SECONDS)
        # A node that has failed and keeps its mark would only be given as the model again.
        failed = [
            m for m, model in moves if model.outcome == "unreachable" and not model.shared_mark
        ]
        for move in failed:
            self.tree.similar_controls.remove(move.node)
            self.move_queue.push(move)
        return bool(failed)

    def finish(self, move: Move) -> None:
        self.move_queue.done(move)
        self._change.set()

    def release(self, move: Move) -> None:
        """Leaves a shared control, which could not be used here, to another route."""
        if move.shared_key is not None and not move.is_repeat:
            self.site.sweep.shared_controls.pop(move.shared_key, None)
            move.node.shared_mark = None

    def leave_shared_controls(self) -> None:
        """Before a pause: what other routes have tried by now need not wait for a later walk."""
        tried = self.site.sweep.shared_controls
        for move in self.move_queue.drain():
            if move.shared_key in tried:
                is_needed = self._claim(move)
            else:
                is_needed = move.is_repeat or not self.tree.skip_if_needless(move)
            if is_needed:
                self.move_queue.push(move)
        self.site.sweep.widget_routes.update(self.tree.widgets_tried)

    def nodes_so_far(self) -> list[ActionNode]:
        """A copy of the tree for a later walk to go on with, in which all that is open is left."""
        nodes = [(node, node.model_copy()) for node in walk_nodes(self.tree.nodes)]
        self._let_moves_wait()
        self.tree.earlier.keep_counts()
        self.tree.similar_controls.settle()
        for node, before in nodes:
            if before.outcome == "same" and node.outcome == "unreachable":
                _let_wait(node)
                node.follows = True
        copy = [node.model_copy(deep=True) for node in self.tree.nodes]
        for node, before in nodes:
            take_fields(node, before)
        return copy

    def _let_moves_wait(self) -> None:
        """What waits in many places is counted in the first."""
        tried, counted_on = self.site.sweep.shared_controls, self.site.sweep.learned.counted_on
        self._stop_counting()
        for move in self.move_queue.unmade():
            if move.is_repeat:
                continue
            _let_wait(move.node)
            kinds = self.tree.kinds_of(move)
            is_taken = move.shared_key and tried.get(move.shared_key, self.route) != self.route
            move.node.follows = bool(is_taken) or any(each in counted_on for each in kinds)
            if not move.node.follows:
                counted_on.update(dict.fromkeys(kinds, self.route))

    def _stop_counting(self) -> None:
        counted_on = self.site.sweep.learned.counted_on
        for kind in [kind for kind, route in counted_on.items() if route == self.route]:
            del counted_on[kind]

    def close(self) -> None:
        """Gives up the moves that are left, and notes the reason on each."""
        most = self.site.limits.actions_per_route
        reason, key = "the route's time ran out", "route_seconds"
        if self.made >= most:
            reason = f"the limit of {most} actions for a route was reached"
            key = "actions_per_route"
        elif self.site.is_out_of_time and not self.is_at_a_limit:
            reason = "the run's time ran out"
        limit = Obstacle("limit-reached", reason)
        for move in self.move_queue.drain():
            if move.is_repeat:
                for node in walk_nodes(move.node.children):
                    if node.waits:
                        node.waits, node.note, node.obstacle = False, reason, limit.code
            elif move.shared_key in self.site.sweep.shared_controls or move.node.postponed:
                self._claim(move)
            elif move.tier is Tier.EXTRA and move.control:
                self.tree.skip(move, "one of its kind came first")
            else:
                move.give_up(limit)
        self.deadline = 0
        self._stop_counting()
        self.tree.earlier.keep_counts()
        self.tree.similar_controls.settle()
        self.tree.earlier.give_up_unmet(self.site.sweep.shared_nodes.values())
        nodes = list(walk_nodes(self.tree.nodes))
        for node in nodes:
            node.close()
        if left := sum(node.count for node in nodes if node.obstacle == "limit-reached"):
            self.limits.append(f"{reason}, with {left} controls left (limits.{key})")
        self.site.sweep.widget_routes.update(self.tree.widgets_tried)

    def _may_go_on(self) -> bool:
        return self.has_time and not self.is_at_a_limit

    def _claim(self, move: Move) -> bool:
        """Whether the move is to be made now. If not, its node says why."""
        tried = self.site.sweep.shared_controls
        if move.is_repeat:
            return True
        if self.tree.skip_if_needless(move):
            return False
        if move.shared_key is not None:
            if move.shared_key in tried:
                model = self.site.sweep.shared_nodes[move.shared_key]
                if not (move.node.postponed or model.postponed):
                    self._left_to_other_routes.append((move, model))
                self.tree.similar_controls.add(
                    move.node, [model], f"the same as on {tried[move.shared_key]}"
                )
                return False
            tried[move.shared_key] = self.route
            self.site.sweep.shared_nodes[move.shared_key] = move.node
            move.node.shared_mark = move.shared_key
        if move.node.postponed:
            move.give_up(
                Obstacle("postponed", "it changes the whole sign-in, and is left for last")
            )
            return False
        return True


def _let_wait(node: ActionNode) -> None:
    node.outcome, node.action_result, node.note, node.waits = "unreachable", None, _WAITING, True
    node.postponed = node.shared_mark = None
