"""Seal the query values of stored URLs, and take them out of the places that cannot hold a secret"""

import json
import re
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

from pipeline_studio.common.url_secrets import SAVED_SECRET, URL_SETTINGS, replacing_url_secrets
from pipeline_studio.sources.job_boards.boards import without_query
from pipeline_studio.store.secrets import with_sealed_urls

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _rewrite("source", "settings", lambda settings: _with_plain_boards(with_sealed_urls(settings)))
    _rewrite("feed", "destination", with_sealed_urls)
    _rewrite("source", "placeholders", _masked)
    _rewrite("feed", "placeholders", _masked)
    _rewrite("pipeline", "draft", _with_blank_presets)
    _rewrite("version", "graph", _with_blank_presets)
    if ai := op.get_bind().scalar(sa.text("SELECT value FROM setting WHERE name = 'ai'")):
        value = json.dumps(with_sealed_urls(json.loads(ai)))
        op.get_bind().execute(sa.text("UPDATE setting SET value = :value WHERE name = 'ai'"), {"value": value})


def _rewrite(table_name: str, name: str, change: Callable[[Any], Any]) -> None:
    table = sa.table(table_name, sa.column("id"), sa.column(name, sa.JSON))
    for row_id, value in op.get_bind().execute(sa.select(table)).all():
        if (changed := change(value)) != value:
            op.get_bind().execute(table.update().where(table.c.id == row_id).values({name: changed}))


def _with_plain_boards(settings: dict[str, Any]) -> dict[str, Any]:
    def plain(board: Any) -> Any:
        if isinstance(board, dict):
            return board | {"url": plain(board["url"])}
        return re.sub("//[^/]*@", "//", without_query(board))

    return settings | {"boards": list(map(plain, settings["boards"]))} if "boards" in settings else settings


def _masked(placeholders: dict[str, str]) -> dict[str, str]:
    return _in_urls(placeholders, lambda _, value: value if re.fullmatch(r"\$\{\w+\}", value) else SAVED_SECRET)


def _with_blank_presets(graph: dict[str, Any]) -> dict[str, Any]:
    def blank(node: dict[str, Any]) -> dict[str, Any]:
        preset = node.get("config", {}).get("config")
        if node["type"] != "output" or not isinstance(preset, dict):
            return node
        return node | {"config": node["config"] | {"config": _in_urls(preset, lambda *_: "")}}

    return graph | {"nodes": list(map(blank, graph["nodes"]))}


def _in_urls(settings: dict[str, Any], replace: Callable[[str, str], str]) -> dict[str, Any]:
    urls = {name: url for name in URL_SETTINGS if isinstance(url := settings.get(name), str)}
    return settings | {name: replacing_url_secrets(url, replace) for name, url in urls.items()}
