"""Setting the password, and logging in and out. Strangers see these pages, so they use nothing of the dashboard's."""

import re
from html import escape
from pathlib import Path
from string import Template
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.admin import access
from pipeline_studio.web.api.bodies import body_within
from pipeline_studio.web.api.errors import status_of
from pipeline_studio.web.server.addresses import development_port
from pipeline_studio.web.server.credentials import with_session
from pipeline_studio.web.server.throttle import password_attempt

router = APIRouter()

_PAGE = Template(Path(__file__).with_name("login.html").read_text("utf-8"))
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
}
_MAX_FORM_BYTES = 10_000
_RESET = "<code>pipeline-studio reset-password</code>"
_LOGIN_FORM = f"""<form method="post">
<label>Password <input name="password" type="password" autocomplete="current-password" required autofocus></label>
<button>Log in</button></form>
<p>Forgot it? On the server, run {_RESET}</p>"""
_NEW_PASSWORD = f'type="password" autocomplete="new-password" minlength="{access.MIN_PASSWORD_LENGTH}" required'
_SET_UP_FORM = f"""<p>It opens the whole dashboard. Use {access.MIN_PASSWORD_LENGTH} characters or more.</p>
<form method="post">
<label>Password <input name="password" {_NEW_PASSWORD} autofocus></label>
<label>Password again <input name="again" {_NEW_PASSWORD}></label>
<button>Set the password</button></form>"""
_NO_PASSWORD = f"<p>Open the set-up link that the server printed as it last started, or run {_RESET} there.</p>"


async def _read_form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await body_within(request, _MAX_FORM_BYTES)).decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_read_form)]


def _page(title: str, content: str, error: UserError | None = None) -> Response:
    alert = f'<p role="alert">{escape(str(error))}.</p>' if error else ""
    return HTMLResponse(
        _PAGE.substitute(title=title, content=alert + content), status_of(error) if error else 200, _HEADERS
    )


def _enter(request: Request, session: str) -> Response:
    wanted = request.query_params.get("next", "")
    path = wanted if re.fullmatch(r"/(?![/\\])[^\x00-\x1f]*", wanted) else "/"  # never another site
    pages = f"//{request.url.hostname}:{development_port()}" if development_port() else ""
    return with_session(RedirectResponse(path if path.startswith("/api/") else pages + path, 303), request, session)


@router.get("/login")
def login_page() -> Response:
    return _page("Log in", _LOGIN_FORM) if access.has_password() else _page("No password is set yet", _NO_PASSWORD)


@router.post("/login")
def log_in(request: Request, form: Form) -> Response:
    try:
        with password_attempt(request):
            return _enter(request, access.log_in(form.get("password", "")))
    except UserError as error:
        return _page("Log in", _LOGIN_FORM, error)


@router.get("/set-up")
def set_up_page(code: str = "") -> Response:
    if not access.is_valid("set-up", code):
        return RedirectResponse("/login", 303)
    return _page("Choose a password", _SET_UP_FORM)


@router.post("/set-up")
def set_up(request: Request, form: Form, code: str = "") -> Response:
    if not access.is_valid("set-up", code):
        return RedirectResponse("/login", 303)
    try:
        if form.get("password") != form.get("again"):
            raise UserError("The two passwords differ")
        return _enter(request, access.set_first_password(code, form.get("password", "")))
    except UserError as error:
        return _page("Choose a password", _SET_UP_FORM, error)
