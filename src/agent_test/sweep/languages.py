"""Loads the swept pages in the app's other languages, for the faults that only those have."""

from collections.abc import AsyncIterator, Callable, Sequence

from agent_test.browser.tab import Tab
from agent_test.checks.symptom import Symptom
from agent_test.engine.site import Interrupted, Site
from agent_test.model.closing import Language
from agent_test.model.events import FindingConfirmed, Notice
from agent_test.model.findings import Finding
from agent_test.model.languages import is_translated
from agent_test.model.page import Snapshot
from agent_test.model.results import RouteResult
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Steps, navigate
from agent_test.sweep.evidence import RouteScreenshots, UnconfirmedFinding, finding_of
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.replay.confirm import confirm
from agent_test.sweep.replay.playback import SHORT_WAIT, replay_steps

_MAX_LANGUAGES = 4
_MAX_LANGUAGE_LOADS = 120
# They differ the most: in length, plural forms, script and direction.
_ASKED_FOR = ("de", "fr", "ja", "ar", "es", "ru", "zh-CN", "pt-BR")


async def sweep_languages(
    results: Sequence[RouteResult],
    home: Snapshot,
    tab: Tab,
    site: Site,
    screenshots_of: Callable[[str], RouteScreenshots],
) -> AsyncIterator[RouteResult]:
    """Yields each result to which a language has added a finding. `home` is the start page."""
    pages = [each for each in results if each.is_tested and each.urls and MASK not in each.urls[0]]
    if not pages:
        return
    try:
        languages = await _languages_of(home, tab, site)
    except Interrupted:
        return
    if not languages:
        return
    known = {f.id for r in results for f in (*r.findings, *r.unconfirmed, *r.leads)}
    share = _MAX_LANGUAGE_LOADS // len(languages)
    names = ", ".join(each.name for each in languages)
    site.emit(Notice(site.masker.text(f"Loading {len(pages[:share])} pages in {names}.")))
    pages = pages[:share]
    for language in languages:
        for index, symptom, steps in await _symptoms_in(language, pages, tab, site):
            if symptom.id in known or site.is_out_of_time:
                continue
            known.add(symptom.id)
            result = pages[index]
            screenshots = screenshots_of(result.route)
            if found := await _only_there(symptom, steps, result, tab, site, screenshots):
                found = found.model_copy(update={"title": f"{found.title} (in {language.name})"})
                pages[index] = _with(found, result, site)
                yield pages[index]


async def _languages_of(usual: Snapshot, tab: Tab, site: Site) -> list[Language]:
    async def shown(language: Language) -> Snapshot:
        await site.reset(tab)
        await Navigator(tab, site, judges=False).follow(
            (*language.switch, language.load(usual.url))
        )
        return tab.snapshot

    async def is_kept() -> bool:
        """Whether the server keeps a choice, so that no steps could tell the languages apart."""
        return is_translated(usual, await shown(Language("")))

    async def put_back(language: Language) -> None:
        own = Language("", preferred=usual.language or "en", switch=language.back)
        for each in (own, *(each for each in switches if each is not language)):
            await shown(each)
            if not await is_kept():
                return
        site.emit(Notice("The app has kept the other language for this account. Switch it back."))

    found: dict[str, Language] = {}
    switches = list(site.sweep.languages.values())[: 2 * _MAX_LANGUAGES]
    if switches and await is_kept():  # the sweep itself has left it so
        await put_back(switches[0])
        return []
    offered = list(switches)
    # One load tells whether the app heeds the browser at all.
    asked = [each for each in _ASKED_FOR if not usual.language.startswith(each[:2])]
    if asked and is_translated(usual, await shown(Language("", preferred=",".join(asked)))):
        offered += [Language(each, preferred=each) for each in asked]
    for language in offered:
        if len(found) == _MAX_LANGUAGES or site.is_out_of_time:
            break
        page = await shown(language)
        if not is_translated(usual, page):
            continue
        if await is_kept():
            await put_back(language)
            return []
        found.setdefault(page.digest, language)
    return list(found.values())


async def _symptoms_in(
    language: Language, pages: Sequence[RouteResult], tab: Tab, site: Site
) -> list[tuple[int, Symptom, Steps]]:
    found: list[tuple[int, Symptom, Steps]] = []
    navigator = None
    for index, result in enumerate(pages):
        if site.is_out_of_time:
            break
        load = language.load(result.urls[0])
        try:
            if navigator is None:
                await site.reset(tab)
                await (navigator := Navigator(tab, site)).follow(language.switch)
            seen = await navigator.perform(load, keep_storage=True)
        except Interrupted:
            navigator = None
            continue
        symptoms = site.symptoms_in(navigator.scene(seen))
        sure = (each for each in symptoms if not (each.lead or each.doubtful))
        found += [(index, each, (*language.switch, load)) for each in sure]
        navigator = None if seen.died else navigator
    return found


async def _only_there(
    symptom: Symptom,
    steps: Steps,
    result: RouteResult,
    tab: Tab,
    site: Site,
    screenshots: RouteScreenshots,
) -> Finding | None:
    """The finding, if it shows again in that language and does not show in the usual one."""
    usual = (navigate(result.urls[0]), *SHORT_WAIT)
    if (await replay_steps(usual, lambda each: each.id == symptom.id, tab, site)).symptom:
        return None
    finding = finding_of(symptom, result.route, steps, None)
    candidate = UnconfirmedFinding(finding, steps, False, False, symptom)
    return await confirm(candidate, tab, site, screenshots)


def _with(finding: Finding, result: RouteResult, site: Site) -> RouteResult:
    finding = site.masker.record(finding)
    site.sweep.confirmed.add(finding.id)
    site.emit(FindingConfirmed(finding))
    status = "partial" if result.status == "pass" else result.status
    return result.model_copy(update={"findings": [*result.findings, finding], "status": status})
