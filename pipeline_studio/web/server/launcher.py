"""`pipeline-studio serve`: builds the pages if they changed, then serves everything on one port."""

import logging
import os
import secrets
import socket
from pathlib import Path

import uvicorn

from pipeline_studio.common import logs
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.home import home_folder
from pipeline_studio.services.admin.access import password_from_environment
from pipeline_studio.services.admin.server import URL_VARIABLE, open_database
from pipeline_studio.web.server.addresses import HOSTS_VARIABLE, LOOPBACK, public_origin
from pipeline_studio.web.server.page_builds import use_built_pages

log = logging.getLogger(__name__)


def launch(host: str, port: int, open_browser: bool) -> None:
    logs.set_up()
    password_from_environment()  # a bad one is reported before the build
    has_tls = public_origin().startswith("https:")
    listener = _listen(host, port)
    # Reflex needs the build as its working folder, so paths from the user must not depend on that.
    os.environ["PIPELINE_STUDIO_HOME"] = str(home_folder())
    if (url := os.environ.get(URL_VARIABLE, "")).startswith("sqlite:///"):
        os.environ[URL_VARIABLE] = f"sqlite:///{Path(url.removeprefix('sqlite:///')).resolve()}"
    open_database()  # a database that cannot be opened is reported here, in one line
    use_built_pages()
    # It signs only the pages' state, which ends with the process. Without a key, Reflex warns that sessions are lost.
    os.environ.setdefault("REFLEX_SECRET_KEY", secrets.token_hex(32))

    from pipeline_studio.web.server.lifespan import greeting  # it imports Reflex, which needs the pages

    if host not in LOOPBACK:
        os.environ[HOSTS_VARIABLE] = f"{os.environ.get(HOSTS_VARIABLE, '')},{host}"
        if not has_tls:
            log.warning("Listening on %s without TLS. If other machines can reach it, put a TLS proxy in front", host)
    shown_host = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    greeting.address, greeting.opens_browser = f"http://{shown_host}:{port}", open_browser
    config = uvicorn.Config(
        "pipeline_studio.pipeline_studio:app",
        factory=True,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UserError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another with --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
