import pytest

from agent_test.checks.changing_errors import fits, shared_wording


@pytest.mark.parametrize(
    ("samples", "wording"),
    [
        (["No (req_F9CPoN)", "No (req_aBcDeF)", "No (req_x-7_Q)"], "No (***)"),
        (["Chart qwkzjd failed", "Chart a8k2 failed", "Chart zzbrkt failed"], "Chart *** failed"),
        (["Bad: aGk/+Q==", "Bad: Zm9vYg==", "Bad: x/y/zQ=="], "Bad: ***"),
        (["k9 at 06:24:54.1Z", "kj at 06:24:54.1Z", "p7 at 07:01:09.8Z"], "*** at ***"),
        (
            ["失敗（aXb）", "失敗（q1Z）", "失敗（Rr_）"],
            "失敗（***）",
        ),
        (['{"trace":"aXb"}\nat f', '{"trace":"q1Z"}', '{"trace":"RrT"}'], '{"trace":"***"}'),
    ],
)
def test_any_two_sightings_give_one_wording_that_all_fit(samples, wording):
    assert {shared_wording(a, b) for a in samples for b in samples if a != b} == {wording}
    assert all(fits(wording, each) for each in samples)
    assert not fits(wording, "Something else")


@pytest.mark.parametrize(
    "other", ["Error: People are missing", "Error: Stock failed (user x7)", "Error: 取得 failed"]
)
def test_another_error_is_not_the_same_in_other_words(other):
    assert shared_wording("Error: People failed (request x7)", other) is None


def test_a_long_message_is_cut_at_one_place_however_long_its_id():
    samples = [f"{id_} {'went wrong again ' * 40}" for id_ in ("aXb", "q1Zq1Z", "RrTRrTRrT")]
    wording = shared_wording(*samples[:2])
    assert wording == shared_wording(*samples[1:]) and len(wording) < 200
    assert fits(wording, samples[2])
