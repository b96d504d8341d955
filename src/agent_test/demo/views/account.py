"""Signing in and out, and the subscription."""

import re

from agent_test.demo import faults, forms
from agent_test.demo.layout import bare_page, options, page
from agent_test.demo.sessions import COOKIE
from agent_test.demo.web import Response, Router, Visit, done, redirect

router = Router()

_PLANS = {"Starter": 1900, "Growth": 4900, "Scale": 12900}
_LOCAL_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")


@router.on("GET /login", public=True)
def sign_in_form(visit: Visit) -> Response:
    if visit.request.cookies.get(COOKIE, "") in visit.sessions:
        return redirect("/")
    return bare_page("login", "Sign in", refused=False, email="")


@router.on("POST /login", public=True, writes=False)
def sign_in(visit: Visit) -> Response:
    email, password = (str(visit.request.data.get(name, "")) for name in ("email", "password"))
    token = visit.sessions.sign_in(email, password)
    if token is None:
        return bare_page("login", "Sign in", refused=True, email=email)
    wanted = visit.request.query.get("next", "/")
    return redirect(
        wanted if _LOCAL_ADDRESS.fullmatch(wanted) else "/",
        cookie=f"{COOKIE}={token}; Path=/; HttpOnly; SameSite=Lax",
    )


@router.on("POST /logout", public=True, writes=False)
def sign_out(visit: Visit) -> Response:
    visit.sessions.sign_out(visit.request.cookies.get(COOKIE, ""))
    return redirect("/login", cookie=f"{COOKIE}=; Path=/; Max-Age=0")


@router.on("GET /billing")
def billing(visit: Visit) -> Response:
    if faults.BILLING_LOOP in visit.faults:
        return redirect("/billing/")
    plan = visit.shop.plan
    plans = options(((name, name) for name in _PLANS), plan)
    return page(visit, "billing", "Billing", plan=plan, price=_PLANS[plan], plans=plans)


@router.on("GET /billing/")
def billing_with_slash(visit: Visit) -> Response:
    return redirect("/billing")


@router.on("PUT /api/plan")
def change_plan(visit: Visit) -> Response:
    visit.shop.plan = forms.choice(visit.request, "plan", _PLANS)
    return done(f"You are on the {visit.shop.plan} plan.")
