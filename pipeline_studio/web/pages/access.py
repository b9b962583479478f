from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from pipeline_studio.services.admin import access
from pipeline_studio.services.wording import when
from pipeline_studio.web.pages.shared.components import tsx
from pipeline_studio.web.pages.shared.layout import frame, header, live, row_action, table
from pipeline_studio.web.pages.shared.state import Address, PageState


@dataclass
class TokenLine:
    id: int
    name: str
    created: str
    used: str


@dataclass
class Access:
    tokens: list[TokenLine] = field(default_factory=list)
    password_is_fixed: bool = False


class AccessState(PageState, rx.State):
    view: Access = Access()

    def _read(self, address: Address) -> Access:
        tokens = [
            TokenLine(each.id, each.name, when(each.created_at), when(each.used_at)) for each in access.list_tokens()
        ]
        return Access(tokens, bool(access.password_from_environment()))


def access_page() -> Any:
    view = AccessState.view
    fixed = f"It comes from {access.PASSWORD_VARIABLE}. Change it there, then restart the server."
    tokens = rx.el.section(
        rx.el.h2("API tokens"),
        rx.el.p("A token opens the whole HTTP API and the metrics, but not the dashboard.", class_name="muted"),
        tsx("access/forms", "NewToken"),
        rx.cond(view.tokens, table(["Token", "Created", "Last used", ""], rx.foreach(view.tokens, _row))),
        class_name="card padded narrow stack tight access",
    )
    password = rx.el.section(
        rx.el.h2("Password"),
        rx.cond(view.password_is_fixed, rx.el.p(fixed, class_name="muted"), tsx("access/forms", "PasswordForm")),
        class_name="card padded narrow stack tight access",
    )
    return frame(
        "/access",
        header("Access", "The password for people, and tokens for programs.", tsx("access/forms", "ApiDocsLink")),
        live(AccessState, tokens, password),
    )


def _row(line: TokenLine) -> Any:
    revoke = row_action("DELETE /tokens/{token_id}", "trash-2", f"Revoke {line.name}", params={"token_id": line.id})
    return rx.el.tr(
        rx.el.td(line.name, class_name="row-title"),
        rx.el.td(line.created, class_name="muted"),
        rx.el.td(line.used, class_name="muted"),
        rx.el.td(rx.el.div(revoke, class_name="row-actions")),
        key=line.id,
    )
