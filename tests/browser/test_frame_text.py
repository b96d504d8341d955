"""The text that an agent's check is judged on."""

from agent_test.browser.reading import probe
from tests.site_kit import page


async def test_an_element_s_text_includes_that_of_its_visible_frames(serve, visit):
    frames = "<iframe srcdoc='Payment failed'></iframe><iframe hidden srcdoc=Unseen></iframe>"
    tab = await visit(serve({"/": page(frames)}))
    whole, heading = (await probe(tab, "body")).text, (await probe(tab, "h1")).text
    assert ("Payment failed" in whole, "Unseen" in whole, heading) == (True, False, "Harbour")
