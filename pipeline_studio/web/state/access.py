"""The Access page's API tokens."""

from asyncio import to_thread
from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.services.admin import access
from pipeline_studio.web.wording import when


@dataclass
class TokenLine:
    name: str
    created: str
    used: str


class AccessState(rx.State):
    tokens: list[TokenLine] = []
    is_loaded: bool = False
    password_is_fixed: bool = False

    @rx.event
    async def load(self) -> None:
        tokens = await to_thread(access.list_tokens)
        self.tokens = [TokenLine(each.name, when(each.created_at), when(each.used_at)) for each in tokens]
        self.password_is_fixed, self.is_loaded = bool(access.password_from_environment()), True

    @rx.event
    async def revoke(self, name: str) -> Any:
        await to_thread(access.revoke_token, name)
        return AccessState.load
