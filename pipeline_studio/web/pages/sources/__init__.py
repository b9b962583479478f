"""The list of sources, and each one's page."""

from pipeline_studio.web.pages.sources.details import source_page
from pipeline_studio.web.pages.sources.overview import source_list

__all__ = ["source_list", "source_page"]
