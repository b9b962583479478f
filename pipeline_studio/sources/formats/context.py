"""What a format's reader is told about a file, and what it finds there besides jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline_studio.common.documents import Document


@dataclass
class FileContext:
    id_fields: Sequence[str] = ()
    jobs_path: str | None = None
    is_lenient: bool = False  # with any `fields`: jobs are looked for in any wrapper, and a table may have a footer
    charset: str | None = None  # as its server states it
    base_url: str = ""  # for relative links

    is_xml: bool = False
    beside_jobs: Document = field(default_factory=dict)  # such as the total, the next page and the company
