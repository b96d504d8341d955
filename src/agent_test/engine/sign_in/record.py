"""A sign-in as the run stores it for its findings' tests, without any secret."""

from dataclasses import replace
from urllib.parse import urlsplit

from agent_test.engine.sign_in.by_form import FormEntry
from agent_test.model.patterns import fold_ids
from agent_test.model.proof import harmless_among
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_fields import SignInField
from agent_test.model.sign_in_steps import RecordedSignIn, SignInStep
from agent_test.model.urls import address_in_tests
from agent_test.policy.lexicon import act_pattern


def record_sign_in(door: FormEntry, origin: str, masker: Masker) -> RecordedSignIn | None:
    """None if a step cannot be taken without a secret, such as a token in its address."""
    steps, mask = [_to_store(step, origin) for step in door.steps], masker.address
    hops = [hop for step in steps if step.query for hop in step.query.hops]
    texts = [*(step.address for step in steps), *(t for h in hops for t in (h.text, h.value))]
    if any(mask(text) != text for text in texts):
        return None
    gets = (url for method, url in door.passed if method == "GET")
    return RecordedSignIn(
        steps=steps,
        sent=[
            (method, mask(fold_ids(urlsplit(url).path or "/")))
            for method, url in door.passed
            if method not in ("GET", "HEAD", "OPTIONS")
        ],
        addresses=list(map(mask, harmless_among(gets, act_pattern()))),
    )


def _to_store(step: SignInStep, origin: str) -> SignInStep:
    source = step.source
    if isinstance(source, SignInField) and source.variable:
        source = replace(source, value="")
    return replace(
        step, source=source, address=step.address and address_in_tests(step.address, origin)
    )
