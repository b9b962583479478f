from typing import Any

import reflex as rx

from pipeline_studio.services.admin.access import PASSWORD_VARIABLE
from pipeline_studio.web.components import ApiDocsLink, NewToken, PasswordForm
from pipeline_studio.web.layout import confirming, frame, header, row_button, table
from pipeline_studio.web.state.access import AccessState, TokenLine


def access_page() -> Any:
    fixed = rx.el.p(f"It comes from {PASSWORD_VARIABLE}. Change it there, then restart the server.", class_name="muted")
    return frame(
        "/access",
        header("Access", "The password for people, and tokens for programs.", ApiDocsLink.create()),
        rx.el.section(
            rx.el.h2("API tokens"),
            rx.el.p("A token opens the whole HTTP API and the metrics, but not the dashboard.", class_name="muted"),
            NewToken.create(on_created=AccessState.load),
            rx.cond(
                AccessState.tokens, table(["Token", "Created", "Last used", ""], rx.foreach(AccessState.tokens, _row))
            ),
            class_name="card padded narrow stack tight access",
        ),
        rx.el.section(
            rx.el.h2("Password"),
            rx.cond(AccessState.is_loaded, rx.cond(AccessState.password_is_fixed, fixed, PasswordForm.create())),
            class_name="card padded narrow stack tight access",
        ),
    )


def _row(line: TokenLine) -> Any:
    revoke = confirming(
        row_button("trash-2", f"Revoke {line.name}"),
        f"Revoke “{line.name}”?",
        "Programs that use this token are refused from now on.",
        "Revoke",
        AccessState.revoke(line.name),
    )
    return rx.el.tr(
        rx.el.td(line.name, class_name="row-title"),
        rx.el.td(line.created, class_name="muted"),
        rx.el.td(line.used, class_name="muted"),
        rx.el.td(rx.el.div(revoke, class_name="row-actions")),
    )
