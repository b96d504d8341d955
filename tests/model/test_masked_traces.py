"""Fields are exempt from masking by their names, which no field with a page's text may share."""

from agent_test.model.listings import Contents, Listing
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import navigate
from agent_test.model.trace import Trace


def test_a_secret_in_the_link_of_a_row_is_masked():
    page = Snapshot(contents=Contents(lists=[Listing(links=["/share/Tr0ub4dor-and-3"])]))
    trace = Trace(observations=[Observation(navigate("http://localhost/"), page, page)])

    masked = trace.masked(Masker(["Tr0ub4dor-and-3"]))

    assert masked.observations[0].after.contents.lists[0].links == ["/share/***"]
