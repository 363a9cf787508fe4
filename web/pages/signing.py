"""Signing in with the owner's secret, and out again."""

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from smellkg.json_output import Json
from web import access, current
from web.allowances import SIGN_INS, spend

blueprint = Blueprint("signing", __name__)


@blueprint.get("/sign-in")
def page() -> ResponseReturnValue:
    if access.is_owner():
        return redirect(url_for("curate.page"))
    return render_template("sign_in.html", refused=False)


@blueprint.get("/sign-in.json")
def twin() -> Json:
    return {"owner": access.is_owner(), "can_sign_in": bool(current.site().settings.secret)}


@blueprint.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    spend(SIGN_INS)
    if access.sign_in(request.form.get("secret", "")):
        return redirect(url_for("curate.page"), 303)
    return render_template("sign_in.html", refused=True), 403


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("home.page"), 303)
