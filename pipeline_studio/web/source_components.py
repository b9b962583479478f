"""The TSX components of frontend/sources/, as Reflex sees them."""

import reflex as rx

from pipeline_studio.web.components import SettingsForm


class SourceForm(SettingsForm):
    """A SettingsForm that tests its values and previews the jobs that they give."""

    library = "$/studio/sources/SourceForm.tsx"
    tag = "SourceForm"

    source_id: rx.Var[int]


class WebhookGuide(rx.Component):
    library = "$/studio/sources/WebhookGuide.tsx"
    tag = "WebhookGuide"

    path: rx.Var[str]
    secret: rx.Var[str]
