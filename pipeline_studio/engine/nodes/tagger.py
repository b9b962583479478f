from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pipeline_studio.common.documents import Document
from pipeline_studio.common.limits import MAX_TAGGER_RULES, MAX_TAGGER_WORDS
from pipeline_studio.common.paths import flattened, parse_path, reader, with_value
from pipeline_studio.common.regex import compile_regex
from pipeline_studio.common.settings import FieldPath, Settings, widget
from pipeline_studio.common.text.wording import counted, listed
from pipeline_studio.common.values import as_list, as_text
from pipeline_studio.engine.nodes.base import NodeType, Read, TargetPath, require_object
from pipeline_studio.engine.tagging.matcher import Matcher, Rule, key_of
from pipeline_studio.engine.tagging.presets import Match, load_preset

_MAX_WORD_LENGTH = 200


def _as_words(given: Any) -> Any:
    """YAML reads 401 as a number."""
    words = as_list(given) if given is not None else []
    return [as_text(word) if isinstance(word, int | float) else word for word in words]


Words = Annotated[list[Annotated[str, Field(max_length=_MAX_WORD_LENGTH)]], BeforeValidator(_as_words)]


class TagRule(Settings):
    label: str = Field(min_length=1, max_length=_MAX_WORD_LENGTH, title="Label")
    words: Words = Field(
        [],
        title="Words",
        description="Whole words or phrases, as a list or with commas. Any one of them matches.",
        json_schema_extra=widget("words", placeholder="with, commas"),
    )
    pattern: str = Field("", max_length=5_000, title="Pattern", description="A regular expression in RE2 syntax.")
    exclude: Words = Field(
        [],
        title="Exclusions",
        description="A phrase that contains one of the words cancels that one match. Any other cancels the rule.",
        json_schema_extra=widget("words"),
    )
    case_sensitive: bool = Field(False, alias="caseSensitive", title="Case sensitive")

    @field_validator("words", "exclude")
    @classmethod
    def _have_letters(cls, words: list[str]) -> list[str]:
        for word in words:
            if not key_of(word).strip():
                raise ValueError(f"“{word}” has no letter or digit. Use a pattern for it")
        return words

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        compile_regex(pattern)
        return pattern


class Tagger(NodeType):
    """Labels each job by the words in its text, with your rules or a preset."""

    label = "Tagger"
    icon = "tags"
    palette_order = 26
    passes_job_on = True
    is_beyond_liquid = True
    example = {"preset": "skills"}

    preset: Literal["seniority", "category", "skills"] | None = Field(
        None,
        title="Preset",
        description="Built-in rules. Yours are tried before them.",
        json_schema_extra={"placeholder": "none"},
    )
    to: TargetPath | None = Field(
        None,
        title="To",
        description="The field to write. Leave it empty for the preset's name.",
        json_schema_extra=widget("text"),
    )
    match: Match | None = Field(
        None,
        title="Match",
        description="A list of all labels, or only the first. With no preset, the default is all.",
        json_schema_extra={"placeholder": "automatic"},
    )
    rules: list[TagRule] = Field([], max_length=MAX_TAGGER_RULES, title="Rules", json_schema_extra=widget("tag_rules"))
    source: Annotated[list[FieldPath], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = (
        Field(
            [],
            alias="from",
            max_length=20,
            title="From",
            description="The fields to read. Leave it empty for the preset's, or else title and description.",
            json_schema_extra=widget("lines", placeholder="One per line"),
        )
    )
    default: str | None = Field(None, title="Default", description="The label of a job that no rule matches.")

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if not self.preset and not self.rules:
            raise ValueError("choose a preset, or add a rule")
        if not self.preset and not self.to:
            raise ValueError("enter the field to write under To")
        if sum(len(rule.words) + len(rule.exclude) for rule in self.rules) > MAX_TAGGER_WORDS:
            raise ValueError(f"the rules can have at most {MAX_TAGGER_WORDS:,} words and exclusions")
        built_in = {rule.label for rule in self._preset_rules}
        for number, rule in enumerate(self.rules, 1):
            if not (rule.words or rule.pattern or (rule.exclude and rule.label in built_in)):
                raise ValueError(f"rule #{number} (“{rule.label}”) needs words or a pattern")
        _matcher(self.all_rules())
        return self

    @property
    def _preset_rules(self) -> list[Rule]:
        return load_preset(self.preset).rules if self.preset else []

    @property
    def sources(self) -> list[str]:
        return self.source or (load_preset(self.preset).sources if self.preset else ["title", "description"])

    @property
    def target(self) -> str:
        return self.to or str(self.preset)

    @property
    def gives_one(self) -> bool:
        return (self.match or (self.preset and load_preset(self.preset).match)) == "first"

    def all_rules(self) -> tuple[Rule, ...]:
        """The user's, then the preset's. The user's exclusions also apply to the preset's rules for that label."""
        own = [Rule(r.label, tuple(r.words), r.pattern, tuple(r.exclude), r.case_sensitive) for r in self.rules]
        excluded: dict[str, tuple[str, ...]] = {}
        for rule in own:
            excluded[rule.label] = excluded.get(rule.label, ()) + rule.exclude
        return (*own, *(r._replace(exclude=r.exclude + excluded.get(r.label, ())) for r in self._preset_rules))

    def compile_matching(self) -> Callable[[Any], list[int]]:
        """Gives the positions in `all_rules` of the rules that label a job."""
        matches, readers = _matcher(self.all_rules()).matches, [reader(path) for path in self.sources]

        def first(job: Any) -> list[int]:
            for read in readers:  # an earlier field outranks an earlier rule
                if found := matches(_text_of(read(job))):
                    return found[:1]
            return []

        def every(job: Any) -> list[int]:
            return matches(" | ".join([text for read in readers if (text := _text_of(read(job)))]))

        return first if self.gives_one else every

    def compile(self) -> Callable[[Any], Document]:
        matching, labels = self.compile_matching(), [rule.label for rule in self.all_rules()]
        path, gives_one, default = parse_path(self.target), self.gives_one, [self.default] if self.default else []

        def tag(job: Any) -> Document:
            found = list(dict.fromkeys([labels[each] for each in matching(job)] or default))
            tagged: Document = with_value(require_object(job), path, next(iter(found), None) if gives_one else found)
            return tagged

        return tag

    def explain(self, value: Any) -> str:
        rules = self.all_rules()
        labels = dict.fromkeys(rules[each].label for each in self.compile_matching()(value))
        return f"Matched {listed(labels)}." if labels else f"No rule matches {' or '.join(self.sources)}."

    def reads(self) -> Iterator[Read]:
        for at, path in enumerate(self.sources):
            yield Read(path, parse_path(path), is_optional=at > 0 and not self.source)

    def writes(self) -> list[str]:
        return [str(parse_path(self.target)[0])]

    def summary(self) -> str:
        parts = [self.preset and f"{self.preset.title()} preset", self.rules and counted(len(self.rules), "rule")]
        return " + ".join(part for part in parts if part)


_matcher = lru_cache(maxsize=32)(Matcher)


def _text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    texts = (_text_of(list(each.values())) if isinstance(each, dict) else each for each in flattened(value))
    return " | ".join(as_text(each) for each in texts if each is not None)
