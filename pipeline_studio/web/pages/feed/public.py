"""The card of a built-in index's public search and feeds."""

from typing import Any

import reflex as rx

from pipeline_studio.web.pages.feed.card import card
from pipeline_studio.web.pages.shared.components import tsx


def public_card() -> Any:
    """A new key makes it read the settings again."""
    return rx.cond(card.is_built_in, rx.el.div(tsx("feeds/PublicFeeds", "PublicFeeds"), key=card.revision))
