"""A sample of records, as columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import joined
from pipeline_studio.sources.mapping.field_map import id_text
from pipeline_studio.sources.mapping.names import looks_like_job, rank, words_of
from pipeline_studio.sources.mapping.values import is_blank, markup_of

_MAX_DEPTH = 5
_MAX_COLUMNS = 1000


@dataclass
class Column:
    path: str
    words: tuple[str, ...]  # of its name and its parents'
    values: dict[int, Any] = field(default_factory=dict)  # by record, without the empty ones

    def share(self, fits: Callable[[Any], object]) -> float:
        return sum(bool(fits(each)) for each in self.values.values()) / len(self.values) if self.values else 0

    def mean_length(self) -> float:
        return sum(len(markup_of(each)) for each in self.values.values()) / (len(self.values) or 1)

    def variety(self) -> float:
        return len(set(map(id_text, self.values.values()))) / (len(self.values) or 1)


def columns_of(records: list[Document]) -> list[Column]:
    columns: dict[str, Column] = {}
    for number, record in enumerate(records):
        for path, words, value in _flattened(record, "", (), _MAX_DEPTH):
            if path in columns or len(columns) < _MAX_COLUMNS:
                column = columns.get(path) or columns.setdefault(path, Column(path, words))
                if not is_blank(value):
                    column.values[number] = value
    return list(columns.values())


def _flattened(
    value: Document, prefix: str, parents: tuple[str, ...], depth: int
) -> Iterator[tuple[str, tuple[str, ...], Any]]:
    has_own_title = not prefix and any(
        rank("title", words_of(key)) is not None and isinstance(each, str) for key, each in value.items()
    )
    for key, child in value.items():
        path, words = joined(prefix, key) if prefix or "." in key or "[" in key else key, parents + words_of(key)
        if isinstance(child, dict) and child.keys() == {"label", "value"} and isinstance(child["label"], str):
            yield (
                joined(joined(prefix, key), "value"),
                words_of(child["label"]),
                child["value"],
            )  # a field that an employer added
        yield path, words, child
        if isinstance(child, dict) and depth > 1:
            is_wrapper = (
                not (parents or has_own_title) and looks_like_job(child) and rank("company.name", words) is None
            )
            yield from _flattened(child, joined(prefix, key), () if is_wrapper else words, depth - 1)
        elif isinstance(child, list) and child and isinstance(child[0], dict) and depth > 1:
            yield from _flattened(child[0], f"{joined(prefix, key)}[0]", (*words, "0"), depth - 1)
