"""Errors in settings read as plain sentences."""

from typing import Annotated, Literal

import pytest
from pydantic import Field, JsonValue

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import leads_somewhere, parse_path, read_path, values_at
from pipeline_studio.common.settings import Settings, WebAddress, matching, parse_settings


class Row(Settings):
    max_tokens: int = Field(1, ge=1, le=5000, alias="maxTokens", title="Max tokens")


class Form(Settings):
    index: Annotated[str, matching(r"[\w-]+", "can use letters, digits, - and _")] = "a"
    rows: list[Row] = Field([], max_length=2)
    words: str | list[str] = ""
    size: int | float = 0
    mode: Literal["all", "any"] = "all"
    is_on: bool = False
    table: dict[str, JsonValue] = {}
    name: str = Field("a", min_length=1, max_length=3)
    url: WebAddress = "http://a"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"index": "a b"}, "Index can use letters, digits, - and _"),
        ([], "This must be a JSON object"),
        ({"rows": [{}, {"maxTokens": 9999}]}, "Rows #2, Max tokens must be at most 5,000"),
        ({"rows": [{"maxTokens": 1.5}]}, "Rows #1, Max tokens must be a whole number"),
        ({"rows": [{}] * 3}, "Rows can have at most 2 items"),
        ({"rows": 1}, "Rows must be a list"),
        ({"words": ["a", 1]}, "Words #2 must be text"),
        ({"size": "x"}, "Size must be a whole number"),
        ({"mode": "x"}, "Mode must be “all” or “any”"),
        ({"is_on": "x"}, "Is on must be true or false"),
        ({"table": 1}, "Table must be a JSON object"),
        ({"name": ""}, "Name cannot be empty"),
        ({"name": "long"}, "Name can have at most 3 characters"),
        ({"url": "http://a:b"}, "Url: write a full address that starts with http:// or https://"),
    ],
)
def test_a_page_names_a_setting_by_its_label(given, message):
    with pytest.raises(UserError) as error:
        parse_settings(Form, given, "Form", by_label=True)
    assert str(error.value) == f"Form: {message}"


def test_a_file_keeps_its_keys():
    with pytest.raises(UserError, match="Form: rows #1, maxTokens must be at least 1"):
        parse_settings(Form, {"rows": [{"maxTokens": 0}]}, "Form")


def test_paths():
    job = {" Title": "a", "places": [{"city": None, "zip": [1, [2]]}, {"city": "b"}, {}]}
    assert read_path(job, ("title",)) == "a"
    assert read_path(job, ("places", 1, "CITY")) is None
    assert read_path(job, ("places", 1, "CITY"), any_case=True) == "b"
    assert read_path(job, parse_path("places[*].zip[*]")) == [1, [2]]
    assert values_at(job, "places.zip") == [1, 2]
    assert values_at(job, "places.city") == ["b"]
    paths = ["places[0].city", "places[*].zip[0]", "places.city", "places[*].state", "name"]
    assert [leads_somewhere(job, parse_path(path)) for path in paths] == [True, True, False, False, False]
