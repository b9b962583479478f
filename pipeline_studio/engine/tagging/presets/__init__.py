"""The Tagger's built-in rules: a TOML file for each preset. Words and exclusions are separated by commas."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline_studio.engine.tagging.matcher import Rule

Match = Literal["all", "first"]


class Preset(NamedTuple):
    sources: list[str]
    match: Match
    rules: list[Rule]


@cache
def load_preset(name: str) -> Preset:
    data = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    rules = [
        Rule(each["label"], _split(each, "words"), each.get("pattern", ""), _split(each, "exclude"), "exact" in each)
        for each in data.get("rules", ())
    ]
    # A line of `names` is a label that is also its own word, then any other words for it.
    for line in data.get("names", "").strip().splitlines():
        if line and not line.startswith("#"):
            words = [word.strip() for word in line.split(",")]
            rules.append(Rule(words[0], tuple(words)))
    return Preset(data["from"], data["match"], rules)


def _split(rule: dict[str, str], key: str) -> tuple[str, ...]:
    return tuple(word for each in rule.get(key, "").split(",") if (word := each.strip()))
