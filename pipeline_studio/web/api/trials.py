"""Running the editor's draft, saved or not: on one job as it is typed, and on a sample after a pause."""

from typing import Any

from pipeline_studio.services.preview import comparison, node_advice, one_job, results, survey
from pipeline_studio.services.preview.field_values import FieldValues, field_values
from pipeline_studio.services.preview.mapping_proposals import propose_mappings
from pipeline_studio.services.preview.one_job import DraftTest
from pipeline_studio.services.views import View
from pipeline_studio.web.api.common import new_router
from pipeline_studio.web.api.queueing import few_at_once

dashboard = new_router()


@dashboard.post("/editor/test", dependencies=[few_at_once()])
def run_one_job(test: DraftTest) -> one_job.JobTest:
    return one_job.run_one_job(test)


@dashboard.post("/editor/survey", dependencies=[few_at_once()])
def run_sample(test: DraftTest) -> survey.Survey:
    return survey.run_sample(test)


@dashboard.post("/editor/quote", dependencies=[few_at_once()])
def quote(test: DraftTest, of_sample: bool) -> survey.Quote:
    return survey.quote(test, of_sample)


@dashboard.post("/editor/results", dependencies=[few_at_once()])
def results_table(test: DraftTest) -> results.ResultsTable:
    return results.results_table(test)


@dashboard.post("/editor/results/csv", dependencies=[few_at_once()])
def results_csv(test: DraftTest) -> results.CsvFile:
    return results.results_csv(test)


@dashboard.post("/editor/compare", dependencies=[few_at_once()])
def compare(request: comparison.ComparisonRequest) -> comparison.Comparison:
    return comparison.compare(request)


@dashboard.post("/editor/rule-counts", dependencies=[few_at_once()])
def rule_counts(test: DraftTest) -> node_advice.RuleCounts:
    return node_advice.rule_counts(test)


@dashboard.post("/editor/lean-prompt", dependencies=[few_at_once()])
def lean_prompt(test: DraftTest) -> node_advice.LeanPrompt:
    return node_advice.lean_prompt(test)


@dashboard.post("/editor/field-values", dependencies=[few_at_once()])
def count_values(test: DraftTest, field: str, is_list: bool = False) -> FieldValues:
    return field_values(test.graph, test.node or "", test.scope, field, is_list)


class MappingExample(DraftTest):
    example: str


class ProposedMappings(View):
    mappings: list[dict[str, Any]]
    unmatched: list[str]


@dashboard.post("/editor/mappings", dependencies=[few_at_once()])
def propose(test: MappingExample) -> ProposedMappings:
    mappings, unmatched = propose_mappings(test.example, survey.sampled_inputs(test, test.node or ""))
    return ProposedMappings(mappings=mappings, unmatched=unmatched)
