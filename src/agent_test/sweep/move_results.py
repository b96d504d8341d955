"""Records what comes of moves: symptoms, screenshots, and the controls that they reveal."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent_test.browser.inspection import audit
from agent_test.checks.examine import COSMETIC_KINDS
from agent_test.checks.flaws import got_an_http_error
from agent_test.checks.loading import WAIT_FOR_LOADING, began_loading
from agent_test.checks.looks import is_accessible
from agent_test.checks.symptom import Symptom
from agent_test.engine.site import ControlUse
from agent_test.model.events import ActionPerformed
from agent_test.model.languages import is_translated, language_after
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import query_of, route_path, same_page, same_path
from agent_test.model.results import ActionNode
from agent_test.model.steps import Step, Steps, navigate
from agent_test.policy.login_form import is_sign_in_page
from agent_test.sweep.components import changed_a_list
from agent_test.sweep.edges import edge_of, with_edges
from agent_test.sweep.evidence import action_result, circumstances
from agent_test.sweep.gestures import advances, leads_a_wizard, stage_of, undoing
from agent_test.sweep.links import FoundLink, is_harmless, link_from, links_on, unsafe_links_on
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.page_state import PageState
from agent_test.sweep.pairs import HalfPair
from agent_test.sweep.walk import Walk
from agent_test.sweep.widgets.trials import richness

_BREAKS_THE_PAGE = ("js-error", "error-screen", "blank-page", "hang", "redirect-loop")
_MAX_WAITS = 2  # for one spinner of a route
_SCROLL = Step(action="scroll")


class MoveResults:
    """Turns one tab's observations into the walk's findings, action nodes and further moves."""

    def __init__(self, walk: Walk, navigator: Navigator) -> None:
        self._walk = walk
        self._site = walk.site
        self._navigator = navigator
        self._tab = navigator.tab
        self._last_picture: bytes | None = None
        self._last_shot: str | None = None

    async def judge(
        self,
        observation: Observation,
        path: Steps,
        steps_taken: Steps,
        phase: str,
        label: str,
        earlier: Sequence[Observation] | None = None,
    ) -> tuple[list[Symptom], str | None]:
        """Runs the checks on a step. Returns the symptoms of its behaviour, and its screenshot.

        `earlier` is given for a step that another tab may have begun.
        """
        screenshots, evidence = self._walk.screenshots, self._walk.evidence
        if screenshots is None:
            return [], None
        if self._walk.is_thorough:
            functions = await self._tab.take_functions()
            observation.is_news = self._site.sweep.learned.is_news(observation, functions)
        symptoms = evidence.examine(self._navigator.scene(observation, earlier))
        leads = [each for each in symptoms if each.lead]
        symptoms = [each for each in symptoms if not each.lead]
        picture = observation.picture
        if (symptoms or leads) and picture is None and self._walk.is_thorough:
            # A frozen page cannot be photographed, so its finding shows the page before.
            picture = self._last_picture if observation.died else await self._tab.picture()
        self._last_picture = picture or self._last_picture
        name = self._site.masker.text(label)
        is_news = any(
            s.kind not in COSMETIC_KINDS or s.id not in evidence.unconfirmed for s in symptoms
        )
        shot = screenshots.save(phase, name, picture, "-error" if is_news else "")
        self._last_shot = screenshots.path_of(shot)
        is_artificial = earlier is None and self._navigator.is_artificial
        for symptom in (*symptoms, *leads):
            evidence.add_symptom(symptom, path, steps_taken, self._last_shot, is_artificial)
        return [each for each in symptoms if each.kind not in COSMETIC_KINDS], shot

    async def wait_for_loading(
        self, observation: Observation, path: Steps, phase: str, label: str
    ) -> list[Symptom]:
        """Waits out a spinner, after which `observation` holds the page as it has become."""
        walk, spinner = self._walk, began_loading(observation)
        if spinner is None or walk.waits[spinner] >= _MAX_WAITS:
            return []
        walk.waits[spinner] += 1
        began = time.monotonic()
        later = await self._navigator.perform(WAIT_FOR_LOADING, picture=True)
        walk.deadline += time.monotonic() - began if walk.deadline else 0
        path = (*path, WAIT_FOR_LOADING)
        symptoms, _ = await self.judge(later, path, self._navigator.steps_taken, phase, label)
        if any(each.rule == "spinner" for each in later.after.flaws):
            walk.waits[spinner] = _MAX_WAITS
        elif not later.died:
            observation.after = later.after
        return symptoms

    async def audit(self, observation: Observation, path: Steps) -> None:
        """Has axe-core look at the page that has just been loaded."""
        page = replace(observation.after, left_out=[])
        await audit(self._tab, page)
        self._walk.evidence.left_out.update(page.left_out)
        scene = self._navigator.scene(replace(observation, after=page))
        self._walk.evidence.accept(is_accessible(scene), path, self._last_shot)

    def enter(self, path: Steps, observation: Observation) -> None:
        """Queues the controls of a page that has just been loaded."""
        walk = self._walk
        steps_taken = self._navigator.steps_taken if len(path) > 1 else path
        state = PageState(observation.after, path, steps_taken, strict=self._tab.strict)
        self._list(state, None)
        if observation.after.omitted and walk.home is None:
            walk.tree.add_unlisted(observation.after.omitted)
        if observation.after.omitted:
            walk.limits.append(
                f"{observation.after.omitted} controls lie beyond the most for one page"
            )
        if walk.richest is None or richness(state.page) > richness(walk.richest.page):
            walk.richest = state
        if walk.home is None:
            walk.home, walk.home_path = observation.after, path
            end = ActionNode(label="end")
            walk.move_queue.push(Move(Tier.NOVEL, (1, 0), state, (_SCROLL,), end, is_main=True))
            if walk.screenshots:
                walk.screenshots.allow_again("02-toolbar-end.png")

    def conclude(self, move: Move, done: list[Observation], symptoms: list[Symptom]) -> None:
        """Fills in the move's node from the observations of its steps."""
        node, control, first, observation = move.node, move.control, done[0], done[-1]
        node.shown = circumstances(done, move.state.page)
        stops = observation.stopped
        # A page may send a control's message on a channel that it also uses by itself.
        is_idle = action_result(first, observation) == "no_response"
        if control and is_idle and not (symptoms or observation.exchanges):
            stops = stops or [stop for stop in observation.stops if stop.matters]
        if stops:
            request = stops[0].request
            node.outcome, node.action_result = "stopped", "write_stopped"
            node.note = f"{request.method} {route_path(request.url)} was stopped: {request.reason}"
            node.rule = request.rule
        else:
            self._follow_up(move, first, observation, symptoms)
            steps = (*move.state.path, *move.steps)
            if self._walk.last_phase and (
                language := language_after(steps, first.before, observation.after)
            ):
                self._site.sweep.languages.setdefault(language.name, language)
        if control and (
            observation.stopped or control.submits or node.action_result == "confirmation_dialog"
        ):
            node.way = [*move.state.path, *move.steps]
        walk, on_control_used = self._walk, self._site.sweep.on_control_used
        walk.survey.note(move, observation, is_walkable=self.is_walkable(observation, symptoms))
        if control and on_control_used and walk.screenshots and not walk.last_phase:
            path = move.state.path
            on_control_used(
                ControlUse(walk.route, path, move.steps, control, tuple(done), bool(symptoms))
            )
        if control:
            self._site.emit(ActionPerformed(self._walk.route, self._site.masker.text(node.label)))
            walk.tree.learn(move, done, faulty=bool(symptoms))
            if not (symptoms or walk.last_phase) and (edge := edge_of(move, done)):
                walk.edges = with_edges(walk.edges, [edge])
            if not control.href and any(map(changed_a_list, done)):
                walk.release(move)  # a filter in a side bar acts on whichever list is beside it
            # A loop lands anywhere, and that address is no link of the page's list.
            if not self._tab.strict and all(each.kind != "redirect-loop" for each in symptoms):
                landed = [observation.after.url] if observation.arrived else []
                # What a script adds to a link for its popup makes a page that needs its opener.
                href = control.href
                popups = (e for e in observation.popups if not (href and same_path(e, href)))
                reached = (*popups, *landed)
                links = [link_from(control, url, first.before) for url in reached]
                node.again |= any(map(walk.is_too_early, links))
                walk.add_links(self._as_offered(links))

    def _follow_up(
        self, move: Move, first: Observation, observation: Observation, symptoms: list[Symptom]
    ) -> None:
        node = move.node
        if any(symptom.kind in _BREAKS_THE_PAGE for symptom in symptoms):
            self._navigator.invalidate()
        elif (
            move.control
            and (first.changed or observation.changed)
            and observation.after.document == self._tab.snapshot.document
        ):
            self._navigator.can_undo_with(undoing(move.control, first.before))
        if self.is_walkable(observation, symptoms) and node.type != "filter_pair":
            self._descend(move, observation, faultless=not symptoms)
        failed = any(each.kind != "dead-control" for each in symptoms)
        node.action_result = "error" if failed else action_result(first, observation)
        if node.action_result == "dialog_opened" and self._tab.strict:
            node.action_result = "confirmation_dialog"
        elif node.action_result == "dropdown_opened" and node.type == "dropdown_item":
            node.type, node.action_result = "submenu_trigger", "submenu_opened"
        elif node.action_result == "dropdown_opened" and node.type == "button":
            node.type = "dropdown_trigger"
        outward = [stop for stop in observation.stops if stop.request.category == "external"]
        if outward:
            node.note = "it leads out of the app"
        if any(stop.navigation for stop in outward) and not (failed or observation.changed):
            node.outcome = "stopped"

    def _descend(self, move: Move, observation: Observation, *, faultless: bool) -> None:
        walk, page, old = self._walk, observation.after, move.state
        if not self._site.patterns.is_one_page(page.url, old.page.url):
            walk.exits.setdefault(page.url, (*old.path, *move.steps))
            self._add_links_on(page)
            return
        if self._has_switched_language(move, observation):
            self._navigator.invalidate()
            return  # the controls are the same under their new names
        if page.document != observation.before.document and not walk.needs_steps:
            path: Steps = (navigate(page.url),)
            state = PageState(page, path, path)
        else:
            path = (*old.path, *move.steps)
            parent = old if page.document == observation.before.document else None
            state = PageState(page, path, self._navigator.steps_taken, parent, self._tab.strict)
        control = move.control
        if control and leads_a_wizard(control, old.page):
            again = locate(move.steps[-1], page)
            if again and stage_of(again, page) == stage_of(control, old.page):
                self._list(state, move)
                walk.tree.offer_again(move)
                return
            if page.overlays or again:
                move.node.type = "wizard_step"
        added = query_of(page.url) - query_of(old.page.url)
        if added and faultless and walk.home and same_page(old.page.url, walk.home.url):
            half = HalfPair(added, (*old.path[len(walk.home_path) :], *move.steps), state, move)
            move.node.again |= walk.pairing.is_of_use_later(half)
            for pair in walk.pairing.add(half):
                walk.move_queue.push(pair)
        self._list(state, move if control else None)

    def _has_switched_language(self, move: Move, observation: Observation) -> bool:
        """A wizard or a tab may rename most controls too.

        But no app keeps such a step, and it leaves the names of the navigation alone.
        """
        before, after, control = observation.before, observation.after, move.control
        if control is None or advances(control) or observation.arrived:
            return False
        places = [[each.css for each in page.controls] for page in (before, after)]
        is_kept = before.stored != after.stored or before.language != after.language
        renames_the_frame = control.role != "tab" and any(
            (old.shared or old.role == "tab") and old.name != new.name
            for old, new in zip(before.controls, after.controls, strict=False)
        )
        is_whole = is_kept or renames_the_frame
        return is_whole and places[0] == places[1] and is_translated(before, after)

    def _list(self, state: PageState, opener: Move | None) -> None:
        controls = self._navigator.own_controls(state.page)
        if self._walk.last_phase:  # a change of language makes every name on the page a new one
            controls = [each for each in controls if each.floating]
        elif self._walk.screenshots is None:
            controls = [each for each in controls if _may_navigate(each, opener)]
        self._walk.tree.add_controls(state, opener, controls)
        self._add_links_on(state.page)
        if opener and opener.node.children and not opener.node.detour:
            opener.node.detour = list(state.way_by_detour)

    async def list_after_detour(self, move: Move) -> None:
        """What a repeated move does not reveal again may have been owed to the moves before it."""
        node, navigator = move.node, self._navigator
        if not (node.detour and self._walk.tree.earlier.misses(node.children)):
            return
        trace = await navigator.follow(tuple(node.detour))
        page, path = self._tab.snapshot, (*move.state.path, *move.steps)
        if not trace.obstacle and route_path(page.url) == route_path(move.state.page.url):
            self._list(PageState(page, path, navigator.steps_taken, None, self._tab.strict), move)

    def _add_links_on(self, page: Snapshot) -> None:
        # What a destructive control has brought up, such as "Yes", would carry it out if loaded.
        if not self._tab.strict:
            self._walk.add_links(self._as_offered([*links_on(page), *unsafe_links_on(page)]))

    def _as_offered(self, links: list[FoundLink]) -> Iterator[FoundLink]:
        """Without what we typed, or other routes would be tested on the app's refusal of it."""
        for link in links:
            if url := self._tab.carried.without(link.url):
                yield link if url == link.url else replace(link, url=url)

    def is_walkable(self, observation: Observation, symptoms: list[Symptom]) -> bool:
        """Whether the step left a working page of the app, whose controls can be tried."""
        page = observation.after
        if observation.died or not page.is_html or not self._site.contains(page.url):
            return False
        if got_an_http_error(observation):
            return False
        broken = any(each.kind in ("error-screen", "redirect-loop") for each in symptoms)
        return not broken and not (observation.arrived and is_sign_in_page(page))


def _may_navigate(control: Control, opener: Move | None) -> bool:
    """Whether a walk that only looks for links may find another route behind it."""
    if control.href or control.entry or control.heading or (opener and opener.depth >= 2):
        return False
    return is_harmless(control) and not advances(control)
