"""Runs pipelines given in the export format."""

import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.engine.runner import Runner
from pipeline_studio.engine.validation import require_valid
from pipeline_studio.services.specs import PipelineSpec
from tests.support.studio import chain, liquid


def runner(pipeline):
    graph = PipelineSpec.model_validate(pipeline)
    require_valid(graph)
    return Runner(graph)


def outcome(step, job):
    return runner(chain(step)).run(job)


def document(step, job):
    result = outcome(step, job)
    assert result.status == "success", result.reason
    return result.document


def rendered(fragment, /, **job):
    """The value that this piece of template gives inside an object."""
    return document(liquid('{"v": ' + fragment + " }"), job)["v"]


def failure(step, job):
    result = outcome(step, job)
    assert (result.status, result.node) == ("failed", "n1")
    return result.reason


def refusal(pipeline):
    with pytest.raises(UserError) as error:
        runner(pipeline)
    return str(error.value)
