"""The contract with a real OpenRouter account. These tests spend a few cents, so they run only on request."""

import os

import pytest

from tests.support.openrouter import ai
from tests.support.studio import chain

KEY = os.environ.get("PIPELINE_STUDIO_TEST_OPENROUTER_KEY")
DEFAULT_MODELS = "~openai/gpt-mini-latest,~anthropic/claude-haiku-latest,~google/gemini-flash-latest"
MODELS = os.environ.get("PIPELINE_STUDIO_TEST_OPENROUTER_MODELS", DEFAULT_MODELS).split(",")
JOB = {"id": "1", "title": "Senior Welder", "description": "An invented job. You weld steel hulls."}

pytestmark = pytest.mark.skipif(not KEY, reason="set PIPELINE_STUDIO_TEST_OPENROUTER_KEY to test a real account")


@pytest.fixture(autouse=True)
def openrouter(own_data_folder, monkeypatch):
    """In place of the stand-in."""
    monkeypatch.delenv("OPENROUTER_BASE_URL", raising=False)
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)


def asking(model, optional_fields=1, **config):
    fields = {f"licence_{number}": {"enum": ["needed", "welcome"]} for number in range(optional_fields)}
    schema = {
        "type": "object",
        "properties": {"level": {"enum": ["junior", "senior"]}, **fields},
        "required": ["level"],
    }
    return chain(ai(schema, "Give the level in this job's title. {{input}}", model.strip(), maxTokens=2000, **config))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("optional_fields", [1, 30])
def test_a_schema_with_optional_enums_is_taken(studio, model, optional_fields):
    result = studio.run(asking(model, optional_fields), [JOB])
    assert [each["level"] for each in result.documents] == ["senior"], result.stderr


@pytest.mark.parametrize("model", MODELS)
def test_a_call_with_reasoning_effort_is_billed_once(studio, model):
    studio.set_up([JOB], asking(model, reasoningEffort="low", temperature=None), ai_budget=0.25)
    first = studio.sync()
    assert first.pick("status", "written") == ("succeeded", 1), first["message"]
    assert 0 < first["ai_cost"] < 0.25
    assert studio.run(asking(model, reasoningEffort="low", temperature=None), [JOB]).exit_code == 0
    assert studio.sync("--full")["ai_calls"] == 0


def test_a_wrong_key_and_an_unknown_model_stop_the_run(studio, monkeypatch):
    assert "HTTP 40" in studio.run(asking("vendor/no-such-model"), [JOB]).stderr
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-wrong")
    assert "Enter a valid key" in studio.run(asking(MODELS[0]), [JOB]).stderr
