"""Reflex's settings. Its defaults listen on every interface, trust every origin and download their own tools."""

import os
from pathlib import Path
from typing import Any

import reflex as rx
from reflex_base.constants import PackageJson, StateManagerMode

from pipeline_studio.web.server.addresses import development_origins

FRONTEND = Path(__file__).parents[2] / "frontend"

_BACKEND_URL = "const endpoint = new URL(url_str);"
_SAME_ORIGIN = """
  if (import.meta.env.PROD && typeof window !== "undefined") {
    const scheme = endpoint.protocol.startsWith("ws") ? location.protocol.replace("http", "ws") : location.protocol;
    return new URL(`${scheme}//${location.host}${endpoint.pathname}${endpoint.search}`);
  }"""


class _Studio(rx.plugins.Plugin):
    """Ships our TSX, and has built pages call the server they came from, whatever its scheme and port."""

    def get_static_assets(self, **context: Any) -> list[tuple[Path, str | bytes]]:
        return [
            (Path("studio") / file.relative_to(FRONTEND), file.read_text("utf-8")) for file in FRONTEND.rglob("*.ts*")
        ]

    def pre_compile(self, **context: Any) -> None:
        context["add_modify_task"]("utils/state.js", _with_same_origin)


def _with_same_origin(script: str) -> str:
    if _BACKEND_URL not in script:
        raise RuntimeError("This version of Reflex builds its backend URL differently")
    return script if _SAME_ORIGIN in script else script.replace(_BACKEND_URL, _BACKEND_URL + _SAME_ORIGIN)


def make_config() -> rx.Config:
    os.environ.setdefault("REFLEX_USE_NPM", "1")
    os.environ.setdefault("REFLEX_CHECK_LATEST_VERSION", "false")
    PackageJson.Commands.DEV = "react-router dev --host 127.0.0.1"
    return rx.Config(
        app_name="pipeline_studio",
        backend_host="127.0.0.1",
        cors_allowed_origins=development_origins(),  # an empty list turns Reflex's check off; gate.py has the real one
        state_manager_mode=StateManagerMode.MEMORY,  # the default writes state to disk in clear
        telemetry_enabled=False,
        show_built_with_reflex=False,
        plugins=[
            _Studio(),
            rx.plugins.RadixThemesPlugin(theme=rx.theme(accent_color="indigo", gray_color="slate", radius="medium")),
        ],
        disable_plugins=[rx.plugins.SitemapPlugin],
    )
