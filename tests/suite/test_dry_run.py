"""Why a dry run says that steps cannot be a test."""

import psutil
import pytest

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.suite.explore.dry_run import ExpectationNotMet, NotATest, dry_run_written
from tests.site_kit import PATIENT, Reply, page


@pytest.mark.slow
@pytest.mark.own_browser
async def test_a_dry_run_tells_a_wrong_expectation_and_a_crash_apart(serve):
    def crash(_):
        for child in psutil.Process().children(recursive=True):
            if "--type=renderer" in " ".join(child.cmdline()):
                child.kill()
        return Reply(status=204)

    site = serve(
        {"/": page("<button onclick=\"fetch('/report')\">Open</button>"), "/report": crash}
    )
    home, click = navigate("/"), Step(action="click", locator=Locator(role="button", name="Open"))
    async with open_engine(Settings(f"{site.url}/", limits=PATIENT), print) as engine:
        made = await dry_run_written(engine, [home, expect("text", "Open")])
        assert [step.describe() for step in made.steps] == ["navigate /", 'assert text "Open"']
        with pytest.raises(ExpectationNotMet, match='text "Shut" does not hold'):
            await dry_run_written(engine, [home, expect("text", "Shut")])
        with pytest.raises(NotATest, match='"Open": the page has crashed'):
            await dry_run_written(engine, [home, click])
