"""The session, the password, tokens, settings and the demo. Secrets never enter a page's state on the server."""

from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from pipeline_studio.services.admin import access, ai_settings, alert_settings, demo
from pipeline_studio.services.views import Form, View
from pipeline_studio.web.api.common import Asking, Body, Id, Message, new_router
from pipeline_studio.web.server.credentials import session_of, with_session
from pipeline_studio.web.server.throttle import password_attempt

dashboard = new_router()


@dashboard.get("/session")
async def confirm_session() -> None:
    """Only a request with a session gets past the gate to here."""


@dashboard.delete("/session")
def log_out(request: Request) -> Response:
    access.log_out(session_of(request))
    return with_session(JSONResponse({}), request, "")


class PasswordChange(Body):
    current: str
    new: str


@dashboard.put("/password")
def change_password(request: Request, change: PasswordChange) -> Response:
    with password_attempt(request):
        return with_session(JSONResponse({}), request, access.change_password(change.current, change.new))


class NewToken(View):
    token: str


@dashboard.post("/tokens")
def create_token(name: str) -> NewToken:
    return NewToken(token=access.create_token(name))


@dashboard.delete("/tokens/{token_id}")
def revoke_token(token_id: Id, consent: Asking) -> None:
    access.revoke_token(access.token_name(token_id), consent)


@dashboard.get("/settings/ai")
def get_ai_form() -> Form:
    return ai_settings.AI_SETTINGS.form()


@dashboard.put("/settings/ai")
def save_ai_settings(values: dict[str, Any]) -> None:
    ai_settings.save_ai_settings(values)


@dashboard.post("/settings/ai/check")
def check_ai_settings(values: dict[str, Any]) -> Message:
    return Message(message=ai_settings.check_ai_settings(values))


@dashboard.get("/settings/alerts")
def get_alerts_form() -> Form:
    return alert_settings.ALERT_SETTINGS.form()


@dashboard.put("/settings/alerts")
def save_alert_settings(values: dict[str, Any]) -> None:
    alert_settings.save_alert_settings(values)


@dashboard.post("/settings/alerts/check")
def send_test_alert(values: dict[str, Any]) -> Message:
    return Message(message=alert_settings.send_test_alert(values))


@dashboard.delete("/demo")
def delete_demo(consent: Asking) -> None:
    demo.delete_demo(consent)
