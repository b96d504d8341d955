"""The stage of `agent-test scenario` that judges assertions in prose."""

from pydantic import BaseModel, ConfigDict, Field

from agent_test.agents.assignment import Work
from agent_test.browser.appearance import masked_screenshot, read_tree
from agent_test.config.files import write_json
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import navigate
from agent_test.scenarios.prose_judge import MAX_CLAIMS, ProseJudgeJob
from agent_test.scenarios.results import ProseAssertion

from .scene import Scene, validated
from .site import tab_on
from .suite_stages import Saved, require_one_job


class _Spec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    route: str = Field(pattern="^/")
    claims: list[str] = Field(min_length=1, max_length=MAX_CLAIMS)


async def judge(scene: Scene, step: int) -> Work:
    require_one_job(step)
    spec, picture = validated(_Spec, scene.project_spec, "project_spec"), scene.root / "page.png"
    async with tab_on(scene.origin) as tab:
        await tab.perform(navigate(scene.origin + spec.route))
        tree, data = await read_tree(tab), await masked_screenshot(tab, ())
    picture.write_bytes(data or b"")
    claims = [
        ProseAssertion(says, spec.route, tree, picture if data else None) for says in spec.claims
    ]

    def save() -> None:
        write_json(scene.root / "verdicts.json", {each.says: each.verdict for each in claims})

    return Saved(ProseJudgeJob(spec.route, claims, Masker()), save)
