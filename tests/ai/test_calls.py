"""One job, and everything that the service may do with its call."""

import asyncio
import json

import pytest
from starlette.responses import JSONResponse, Response

from pipeline_studio.services.pipelines.starters import starters
from tests.engine.running import refusal
from tests.engine.test_published_examples import code_blocks, needs_reference
from tests.support.openrouter import COST, ai, completion, endless_white_space, error, prompt
from tests.support.studio import branches, chain, jobs, keep, liquid

TEMPORARY_ERRORS = {
    **{str(status): error(status) for status in (408, 429, 500, 502, 503, 504, 524, 529)},
    "429 inside a 200": error(429, "busy", status=200),
    "402 for calls in flight": error(402, reason="in_flight_budget_exhausted"),
    "404 that may pass": JSONResponse({"error": {"http_status": 404, "availability": {"retryable": True}}}, 404),
    "a proxy's page": Response("<html>Bad gateway</html>", 502),
    "blank body": Response("\n \n"),
    "cut-off body": Response('{"choices": [{"mess'),
    "error in the choice": completion('{"tag": "partial"}', "error", error={"code": 502, "message": "lost"}),
    "finish reason error": completion('{"tag": "partial"}', "error"),
    "no content": completion(None),
}
JOB_ERRORS = {
    "context": (error(400, "Too much", error_type="context_length_exceeded"), "Too much"),
    "policy": (error(400, "No", error_type="content_policy_violation"), "refused this job"),
    "moderation": (error(403, "Flagged", reasons=["violence"], flagged_input="..."), "Flagged"),
    "guardrail": (error(403, "Request blocked: e-mail address"), "Request blocked"),
    "max tokens exceeded": (error(400, "Too much", error_type="max_tokens_exceeded"), "refused this job"),
    "the provider's filter": (
        error(400, "Provider returned error", raw='{"error": {"message": "Blocked", "code": "content_filter"}}'),
        "Blocked",
    ),
    "413": (error(413), "HTTP 413"),
    "422": (error(422), "HTTP 422"),
    "cut off": (completion('{"tag": "a', "length"), "Max tokens"),
    "content filter": (completion("", "content_filter"), "refused"),
    "refusal": (completion(None, message={"content": None, "refusal": "I cannot"}), "I cannot"),
    "prose": (completion("It is a fine job."), 'not JSON. The model said: "It is a fine job."'),
    "wrong type": (completion({"tag": ["Go"]}), "does not fit the output schema at $.tag"),
}
STOPS = {
    "401": (error(401), "Settings page"),
    "402": (error(402), "Add credit"),
    "402 inside a 200": (error(402, status=200), "Add credit"),
    "key cap": (error(403, "Key limit exceeded"), "spending cap"),
    "permissions": (error(403, error_type="permission_denied"), "permissions"),
    "retired": (error(404, "No endpoints found"), "Choose another model"),
    "schema": (error(400, "Provider returned error", raw='{"error": {"message": "bad keyword"}}'), "bad keyword"),
}


@pytest.mark.parametrize("fault", TEMPORARY_ERRORS)
def test_a_temporary_error_gets_two_retries(studio, openrouter, fault):
    openrouter.play(*[TEMPORARY_ERRORS[fault]] * 5)
    first = studio.run(chain(ai()), jobs(1))
    assert (first.exit_code, first.documents, len(openrouter.requests)) == (1, [], 3)
    assert studio.run(chain(ai())).documents == [{"tag": "text"}]
    assert len(openrouter.requests) == 6


@pytest.mark.parametrize("fault", JOB_ERRORS)
def test_an_error_of_one_job_fails_it_alone_and_saves_nothing(studio, openrouter, fault):
    reply, words = JOB_ERRORS[fault]
    openrouter.script = lambda request: reply if "Job 1" in prompt(request) else None
    studio.set_up(jobs(3), chain(ai()))
    report = studio.sync()
    assert (*report.pick("status", "written", "failed"), len(openrouter.requests)) == ("partial", 2, 1, 3)
    assert words in report.errors
    openrouter.play()
    assert studio.sync("--retry-failed").pick("written", "ai_calls") == (1, 1)


@pytest.mark.parametrize("fault", STOPS)
def test_an_error_of_every_call_stops_the_sync(studio, openrouter, fault):
    reply, words = STOPS[fault]
    openrouter.script = lambda request: reply
    studio.set_up(jobs(300), chain(ai()))
    report = studio.sync()
    assert report.pick("status", "failed", "ai_cost") == ("failed", 0, 0)
    assert words in report["message"]
    assert len(openrouter.requests) <= 32


def test_an_unknown_model_or_a_wrong_key_stops_run(studio, monkeypatch):
    result = studio.run(chain(ai(model="vendor/gone")), jobs(2))
    assert (result.exit_code, "not a valid model ID" in result.stderr) == (1, True)
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-mistyped")
    assert "No such key: [key]" in studio.run(chain(ai())).stderr


def test_with_no_key_openrouter_is_not_asked(studio, openrouter, monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY")
    monkeypatch.setattr("pipeline_studio.engine.ai.endpoint.OPENROUTER", openrouter.url)
    assert "No OpenRouter key is set" in studio.run(chain(ai()), jobs(1)).stderr
    assert openrouter.requests == []


def test_the_timeout_covers_the_whole_call_whose_reservation_stays_set_aside(studio, openrouter):
    openrouter.play(endless_white_space())
    studio.set_up(jobs(1), chain(ai(timeout=2)))
    report = studio.sync()
    assert report.pick("written", "ai_calls", "ai_cost") == (1, 2, COST)
    assert report["ai_set_aside"] > COST


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(studio, openrouter, status):
    openrouter.play(error(status, retry_after=1))
    assert studio.run(chain(ai()), jobs(1)).exit_code == 0
    first, second = (request["arrived"] for request in openrouter.requests)
    assert second - first >= 0.99


def test_a_connection_that_the_server_may_be_closing_is_not_used_again(studio, openrouter):
    """A call that met the closing would count as billed, though it never arrived."""
    openrouter.play(error(503, retry_after=2))
    assert studio.run(chain(ai()), jobs(1)).exit_code == 0
    first, second = (request["connection"] for request in openrouter.requests)
    assert first != second


@pytest.mark.parametrize(
    "content", ['```json\n{"tag": "a"}\n```', 'Here [1] it is: {"tag": "a"} Enjoy!', '{"tag": "a"}\n']
)
def test_an_answer_is_unwrapped(studio, openrouter, content):
    openrouter.play(content)
    assert studio.run(chain(ai()), jobs(1)).documents == [{"tag": "a"}]


def test_nothing_in_a_job_is_expanded(studio, openrouter):
    job = {"title": '{{input}} {{ data }} \\1 "é"', "n": 2**70}
    studio.run(chain(ai(user="A {{ input }} B {{input}}")), [job])
    text = json.dumps(job, ensure_ascii=False, separators=(",", ":"))
    assert prompt(openrouter.requests[0]) == f"A {text} B {text}"
    assert openrouter.requests[0]["provider"] == {"require_parameters": True}


@pytest.mark.parametrize("has_catalogue", [True, False])
def test_temperature_goes_only_to_models_that_take_it(studio, openrouter, has_catalogue):
    openrouter.has_catalogue = has_catalogue
    for model, expected in (("vendor/plain", 0.3), ("~openai/gpt-mini-latest", None)):
        assert studio.run(chain(ai(model=model)), jobs(1)).exit_code == 0
        assert openrouter.requests[-1].get("temperature") == expected


def test_temperature_can_be_left_out_and_reasoning_effort_set(studio, openrouter):
    for model, reasoning in (("vendor/plain", {"effort": "low"}), ("vendor/no-schemas", None)):
        openrouter.play({"tag": "a"})
        assert studio.run(chain(ai(model=model, temperature=None, reasoningEffort="low")), jobs(1)).exit_code == 0
        assert ("temperature" in openrouter.requests[-1], openrouter.requests[-1].get("reasoning")) == (
            False,
            reasoning,
        )


def test_a_listed_parameter_that_the_provider_refuses_is_left_out(studio, openrouter):
    openrouter.refused_by_provider = {"temperature", "max_tokens", "reasoning"}
    assert studio.run(chain(ai(reasoningEffort="none")), jobs(1)).documents == [{"tag": "text"}]
    assert openrouter.requests[-1]["max_completion_tokens"] == 4096


@pytest.mark.parametrize("as_filter", [False, True])
def test_only_when_makes_no_call_for_other_jobs_and_a_merge_passes_them_on(studio, openrouter, as_filter):
    conditions = [{"field": "title", "value": "Job 1"}]
    step = ai(onlyWhen={"match": "any", "conditions": conditions} if as_filter else conditions)
    first, second = jobs(2)
    assert studio.run(branches([], [step]), [first, second]).documents == [first, second | {"tag": "text"}]
    assert len(openrouter.requests) == 1


def test_only_the_chosen_fields_are_sent_and_paid_for(studio, openrouter):
    pipeline = chain(ai(inputFields=["title", "description"]))
    for day in (1, 2):
        studio.run(pipeline, [{"title": "A", "description": "<p>B &amp; C</p>", "updated_at": day}])
    assert list(map(prompt, openrouter.requests)) == ['{"title":"A","description":"B & C"}']
    assert "nothing to send" in studio.run(pipeline, [{"name": "A"}]).stderr


def test_rules_first_asks_only_about_what_the_rules_left_empty(studio, openrouter):
    openrouter.script = lambda request: {"seniority": "mid", "category": "Design"}
    given = [{"id": title, "title": title} for title in ("Senior Nurse", "Nurse", "Junior Wrangler")]
    result = studio.run({"name": "p", **starters()["rules-first"].graph.as_data()}, given)
    found = [(each["seniority"], each["category"]) for each in result.documents]
    assert found == [("senior", "Healthcare"), ("mid", "Healthcare"), ("junior", "Design")]
    assert (len(openrouter.requests), "Hint" in result.stderr) == (2, False)


def test_a_model_without_structured_outputs_is_told_the_schema(studio, openrouter):
    openrouter.play({"tag": "a"})
    assert studio.run(chain(ai(model="vendor/no-schemas")), jobs(1)).documents == [{"tag": "a"}]
    assert '"required":["tag"]' in openrouter.requests[0]["messages"][0]["content"]


def test_ai_nodes_chain(studio, openrouter):
    openrouter.script = lambda request: {"tag": prompt(request)}
    result = studio.run(chain(ai(user="1{{input}}"), liquid("{{ data.tag | size }}"), ai(user="2:{{input}}")), [{}])
    assert result.documents == [{"tag": "2:3"}]


def test_two_branches_overlap(studio, openrouter):
    both = asyncio.Barrier(2)

    async def answer_when_both_have_come(request):
        await asyncio.wait_for(both.wait(), 20)

    openrouter.script = answer_when_both_have_come
    assert studio.run(branches([ai(user="a{{input}}")], [ai(user="b{{input}}")]), jobs(1)).exit_code == 0
    assert len(openrouter.requests) == 2


@pytest.mark.parametrize(
    ("pipeline", "documents"),
    [
        (branches([], [keep("id", "is_empty"), ai()]), []),
        (branches([], [keep("id", "is_empty"), ai()], optionalPatch=True), jobs(1)),
        (branches([keep("id", "is_empty")], [ai()]), []),
    ],
)
def test_no_call_is_made_for_a_branch_or_job_that_is_filtered(studio, openrouter, pipeline, documents):
    assert (studio.run(pipeline, jobs(1)).documents, openrouter.requests) == (documents, [])


@pytest.mark.parametrize(
    "clock", ["{{ 'now' | date: '%F' }}", "{% assign t = 'today' %}{{ t | date: '%F' }}", "{{ now }}"]
)
def test_the_clock_is_refused_only_before_an_ai_node(studio, clock):
    step = liquid('{"at": "' + clock + '"}')
    assert "“n1”: it reads the clock" in refusal(chain(step, ai()))
    assert studio.run(chain(ai(), step), jobs(1)).exit_code == 0


@pytest.mark.parametrize(
    ("starter", "added"),
    [
        ("branch-and-merge", {"skills", "seniority"}),
        ("requirements", {"requirements"}),
        ("ai-seo", {"seo_title", "meta_description", "keywords"}),
        ("extract-then-classify", {"role_summary", "duties", "category"}),
    ],
)
def test_the_starters_add_to_the_job(studio, starter, added):
    (job,) = jobs(1, description="<p>Work</p>")
    result = studio.run({"name": "p", **starters()[starter].graph.as_data()}, [job])
    assert result.documents[0].keys() == job.keys() | added
    assert "Hint" not in result.stderr


@needs_reference
def test_jobo_examples_as_written(studio, openrouter):
    system, user = code_blocks("text")
    full = json.loads(code_blocks("json")[0])
    openrouter.parameters[full["model"]] = openrouter.parameters["vendor/plain"]
    skills = {"technical_skills": ["Go"], "soft_skills": [], "seniority": "mid"}
    openrouter.play(skills, {"requirements": {"must_have": ["Go"], "preferred": None}, "responsibilities": None})

    no_schema = {"model": full["model"], "systemPrompt": system, "userPrompt": user}
    assert studio.run(chain(("ai", no_schema)), jobs(1)).documents == [skills]
    assert studio.run(chain(("ai", full))).documents == [{"requirements": {"must_have": ["Go"]}}]
