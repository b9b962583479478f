"""Field Mapper mappings that would turn the jobs at hand into something like an example document."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.fields import FieldUse, fields_of
from pipeline_studio.common.paths import joined
from pipeline_studio.common.values import as_boolean, as_number
from pipeline_studio.jobs.dates import is_date

_MIN_SIMILARITY = 0.6
_MAX_MAPPINGS = 200
_FILLER = {"job", "is", "at", "on", "the", "of", "name", "date", "type", "extra", "0"}
_SYNONYMS = (
    "title headline role position",
    "company employer organization organisation",
    "description body text content summary",
    "published posted created",
    "url link href apply",
    "city town location locations place",
    "state region",
    "compensation salary pay amount",
    "tags categories departments keywords",
    "id ref reference key",
    "employment contract commitment",
    "expires valid deadline closes",
)
_MEANING = {word: words.split()[0] for words in _SYNONYMS for word in words.split()}


def propose_mappings(example_text: str, inputs: list[Any]) -> tuple[list[Document], list[str]]:
    """The mappings, and the example's fields for which nothing fitting arrives. Those get a null constant."""
    try:
        example = decode(example_text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"The example is not valid JSON: {error}") from None
    if not isinstance(example, dict) or not example:
        raise UserError('The example must be one document with fields, such as {"jobTitle": "Welder"}')
    if not inputs:
        raise UserError("No job arrives at this node yet. Connect it, and pick a job to test with")
    fields = {path: use for path, use in fields_of(inputs).items() if not isinstance(use.sample, dict)}
    mappings: list[Document] = []
    unmatched = []
    for to, wanted in list(_leaves(example, ""))[:_MAX_MAPPINGS]:
        scores = {path: _fit(to, wanted, path, use) for path, use in fields.items()}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _MIN_SIMILARITY:
            mappings.append({"value": None, "to": to})
            unmatched.append(to)
        else:
            kind = _conversion(fields[best].sample, wanted)
            mappings.append({"from": best, "to": to} | ({"type": kind} if kind else {}))
    return mappings, unmatched


def _leaves(value: Document, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, child in value.items():
        if isinstance(child, dict) and child:
            yield from _leaves(child, joined(prefix, key))
        else:
            yield joined(prefix, key), child


def _words(path: str) -> list[str]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path).lower())
    return [word for word in words if word not in _FILLER] or words


def _fit(to: str, wanted: Any, path: str, use: FieldUse) -> float:
    ours, theirs = _words(to), _words(path)
    meant, offered = ({_MEANING.get(word, word) for word in words} for words in (ours, theirs))
    shared = len(meant & offered)
    by_meaning = (2 * shared / len(meant) + shared / len(offered)) / 3 if shared else 0
    by_spelling = difflib.SequenceMatcher(None, "".join(ours), "".join(theirs)).ratio()
    score = max(by_meaning, by_spelling if by_spelling > 0.8 else 0) + by_spelling / 20 + bool(use.filled) / 10
    is_distinctive = isinstance(wanted, str | list) and len(wanted) > 1
    return (
        score
        + (is_distinctive and wanted == use.sample)
        - (_conversion(use.sample, wanted) is None)
        - path.startswith("extra") / 10
    )


def _conversion(found: Any, wanted: Any) -> str | None:
    """The mapping type that turns one into the other: empty if none is needed, None if none can."""
    if found is None or wanted is None:
        return ""
    if isinstance(wanted, bool):
        return "" if isinstance(found, bool) else "boolean" if as_boolean(found) is not None else None
    if isinstance(wanted, int | float):
        if as_number(found) is None and is_date(found):
            return "timestamp"
        return None if as_number(found) is None else "number" if isinstance(found, str) else ""
    if isinstance(wanted, list):
        return "" if isinstance(found, list) else "list"
    if isinstance(found, list | bool):
        return None
    if not isinstance(found, str):
        return "string"
    return "plain_text" if re.search(r"</\w+>", found) and "<" not in str(wanted) else ""
