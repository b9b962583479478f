"""How a session and a token travel in a request."""

from starlette.requests import HTTPConnection
from starlette.responses import Response

from pipeline_studio.common.documents import content_hash
from pipeline_studio.common.home import home_folder
from pipeline_studio.services.admin.access import SESSION_LIFETIME
from pipeline_studio.web.server.addresses import public_origin

ASK_HEADER = "x-answers"  # with it, a request comes from a person, who can be asked questions


def bearer_token(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def session_of(request: HTTPConnection) -> str:
    return request.cookies.get(_cookie_name(), "")


def with_session(response: Response, request: HTTPConnection, session: str) -> Response:
    """An empty session takes the cookie away."""
    bypasses_the_proxy = request.headers.get("origin", "").startswith("http:")
    response.set_cookie(
        _cookie_name(),
        session,
        max_age=int(SESSION_LIFETIME.total_seconds()) if session else 0,
        httponly=True,
        samesite="lax",  # links from other sites work; the gate refuses those sites' other requests
        secure=public_origin().startswith("https:") and not bypasses_the_proxy,
    )
    return response


def _cookie_name() -> str:
    # Cookies ignore ports, so two servers on one host need two names.
    return f"pipeline_studio_{content_hash(str(home_folder())).hex()[:8]}"
