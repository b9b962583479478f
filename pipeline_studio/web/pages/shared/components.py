"""The TSX components of frontend/, as Reflex sees them."""

from functools import cache
from typing import Any

import reflex as rx

_PACKAGES = [
    "@codemirror/autocomplete@6.20.4",
    "@codemirror/language@6.13.2",
    "@codemirror/lint@6.9.8",
    "@fontsource-variable/inter@6.0.3",
    "@lezer/highlight@1.2.5",
    "@codemirror/lang-json@6.0.2",
    "@codemirror/lang-liquid@6.3.4",
    "@uiw/react-codemirror@4.25.16",
    "@xyflow/react@13.1.0",
    "lossless-json@4.3.4",
]


class _Component(rx.Component):
    lib_dependencies = _PACKAGES


class Live(_Component):
    library, tag = "$/studio/page/Live.tsx", "Live"

    shown_url: rx.Var[str]
    answered: rx.Var[int]
    milliseconds: rx.Var[int]
    refresh_key: rx.Var[str]
    ignores_query: rx.Var[bool]
    is_exact: rx.Var[bool]
    on_load: rx.EventHandler[rx.event.passthrough_event_spec(str, int)]  # type: ignore[type-arg, valid-type]


class ActionButton(_Component):
    library, tag = "$/studio/page/ActionButton.tsx", "ActionButton"

    method: rx.Var[str]
    route: rx.Var[str]
    params: rx.Var[dict[str, Any]]
    body: rx.Var[dict[str, Any]]
    label: rx.Var[str]  # with it, the button is only an icon
    look: rx.Var[str]
    go_to: rx.Var[str]
    working: rx.Var[str]
    disabled: rx.Var[bool]


class UrlSearchBox(_Component):
    library, tag = "$/studio/page/urlControls.tsx", "UrlSearchBox"

    param: rx.Var[str]
    label: rx.Var[str]
    placeholder: rx.Var[str]
    is_main: rx.Var[bool]


class UrlChoice(_Component):
    library, tag = "$/studio/page/urlControls.tsx", "UrlChoice"

    param: rx.Var[str]
    label: rx.Var[str]
    options: rx.Var[dict[str, str]]  # labels by value
    as_tabs: rx.Var[bool]


class UrlCheckbox(_Component):
    library, tag = "$/studio/page/urlControls.tsx", "UrlCheckbox"

    param: rx.Var[str]
    value: rx.Var[str]


class UrlDialog(_Component):
    library, tag = "$/studio/page/urlControls.tsx", "UrlDialog"

    param: rx.Var[str]
    heading: rx.Var[str]
    description: rx.Var[str]


class UrlLink(_Component):
    library, tag = "$/studio/page/urlControls.tsx", "UrlLink"

    href: rx.Var[str]


class DownloadButton(_Component):
    library, tag = "$/studio/page/files.tsx", "DownloadButton"

    path: rx.Var[str]
    label: rx.Var[str]  # with it, the button is only an icon


def tsx(file: str, name: str, *children: Any) -> Any:
    """A component of frontend/ that takes no props. It finds what it is about in the page's address."""
    return _component_class(file, name).create(*children)


@cache
def _component_class(file: str, name: str) -> Any:
    return type(name, (_Component,), {"library": f"$/studio/{file}.tsx", "tag": name, "__module__": __name__})
