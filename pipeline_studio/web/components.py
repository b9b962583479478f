"""The TSX components of frontend/, as Reflex sees them."""

import reflex as rx

_PACKAGES = [
    "@codemirror/autocomplete@6.20.4",
    "@codemirror/language@6.13.1",
    "@codemirror/lint@6.9.8",
    "@lezer/highlight@1.2.5",
    "@codemirror/lang-json@6.0.2",
    "@codemirror/lang-liquid@6.3.4",
    "@uiw/react-codemirror@4.25.14",
    "@xyflow/react@12.12.1",
    "lossless-json@4.3.3",
]


class Editor(rx.Component):
    """Its children are the node types' icons, in palette order."""

    library = "$/studio/editor/Editor.tsx"
    tag = "Editor"
    lib_dependencies = _PACKAGES


class SettingsForm(rx.Component):
    """A form drawn from a schema. It keeps what is typed to itself until it is submitted."""

    library = "$/studio/form/SettingsForm.tsx"
    tag = "SettingsForm"
    lib_dependencies = _PACKAGES

    form: rx.Var[str]  # JSON: the schema, and the values to start from
    submit_label: rx.Var[str]
    error: rx.Var[str]
    success: rx.Var[str]
    test_label: rx.Var[str]
    busy: rx.Var[bool]
    on_test: rx.EventHandler[rx.event.passthrough_event_spec(str)]
    on_save: rx.EventHandler[rx.event.passthrough_event_spec(str)]


class EstimateCard(rx.Component):
    library = "$/studio/EstimateCard.tsx"
    tag = "EstimateCard"

    estimate: rx.Var[str]


class Ticker(rx.Component):
    library = "$/studio/widgets.tsx"
    tag = "Ticker"

    milliseconds: rx.Var[int]
    on_tick: rx.EventHandler[rx.event.no_args_event_spec]


class DownloadButton(rx.Component):
    library = "$/studio/widgets.tsx"
    tag = "DownloadButton"

    path: rx.Var[str]
    icon_label: rx.Var[str]  # with it, the button is only an icon


class ImportButton(rx.Component):
    library = "$/studio/widgets.tsx"
    tag = "ImportButton"

    on_imported: rx.EventHandler[rx.event.no_args_event_spec]


class SessionNotice(rx.Component):
    library = "$/studio/access/session.tsx"
    tag = "SessionNotice"


class LogoutButton(rx.Component):
    library = "$/studio/access/session.tsx"
    tag = "LogoutButton"


class PasswordForm(rx.Component):
    library = "$/studio/access/forms.tsx"
    tag = "PasswordForm"


class NewToken(rx.Component):
    library = "$/studio/access/forms.tsx"
    tag = "NewToken"

    on_created: rx.EventHandler[rx.event.no_args_event_spec]


class ApiDocsLink(rx.Component):
    library = "$/studio/access/forms.tsx"
    tag = "ApiDocsLink"
