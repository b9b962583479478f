import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.common.limits import MAX_NESTING
from pipeline_studio.sources.formats import json_file
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import PastLimit, parse_fields
from tests.support.strategies import json_objects
from tests.support.studio import chain, jobs

JOBS = [{"id": 1, "title": "Café ’ 😀", "items": [{"big": 2**70}]}, {"id": "007", "title": 'a "b"\n'}]
LINES = [json.dumps(job, ensure_ascii=False) for job in JOBS]


def read(studio, content):
    studio.jobs_file.write_bytes(content.encode() if isinstance(content, str) else content)
    return studio.run(chain())


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: b"\xef\xbb\xbf" + content])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\r\n\r\n".join(["", *LINES, " "]),
        "\r".join(LINES),
        json.dumps(JOBS),
        json.dumps(JOBS, indent=2),
        "".join(json.dumps(job, indent=2) for job in JOBS),
        json.dumps({"meta": {"jobs": []}, "title": "A board", "jobs": JOBS, "total": 2}),
        '{"results": [\n' + ",\n".join(LINES) + "\n]}",
    ],
)
def test_every_spelling_reads_alike(studio, text, pack):
    result = read(studio, pack(text.encode()))
    assert (result.exit_code, result.documents) == (0, JOBS)


def test_one_job_with_a_list_of_its_own_is_not_a_reply(studio):
    assert read(studio, LINES[0]).documents == JOBS[:1]


@given(st.lists(json_objects, max_size=4), st.integers(1, 9), st.sampled_from([None, 1]))
def test_a_value_may_straddle_blocks(records, block, indent):
    content = json.dumps({"n": -12.5e30, "jobs": records}, ensure_ascii=False, indent=indent).encode()
    blocks = (content[at : at + block] for at in range(0, len(content), block))
    assert [json.loads(record.raw) for record in json_file._Document(blocks, FileContext()).records()] == records


def test_megabytes_of_multibyte_text_stay_intact(studio):
    many = jobs(3000, text="’é" * 400)
    assert read(studio, json.dumps(many, ensure_ascii=False)).documents == many


def test_nan_and_half_an_emoji(studio):
    result = read(studio, '{"a": NaN, "b": "x\\ud83d", "c": 1e999, "d": "\\ud83d\\ude00"}\n{}')
    assert result.documents == [{"a": None, "b": "x\ufffd", "c": None, "d": "😀"}, {}]


@pytest.mark.parametrize(
    ("content", "words", "survivors"),
    [
        ('{"id": 1}\n{"id": \n{"id": 3}\n', "line 2: not valid JSON", 2),
        ('[\n{"id": 1},\n{"id": "2', "line 3: the file ends in the middle", 1),
        ('{"jobs": [\n{"id": 1}\n', "line 3: the file ends in the middle", 1),
        ('[\n{"id": 1},\n{"id": 2,,}]', "line 3: not valid JSON", 1),
        (b'{"id": 1}\n{"id": "caf\xe9"}\n', "line 2: the text is not UTF-8", 1),
        (gzip.compress(b'{"id": 1}\n' * 9)[:-9], "gzip data is cut short", 0),
        ('[{"id": 1},\n{"a": ' + "[" * 99_999, "line 2: the file ends in the middle", 1),
        ("[]".encode("utf-16")[:-1], "not valid UTF-16", 0),
        ("", "the file is empty", 0),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_damage_is_named_with_its_line(studio, content, words, survivors):
    result = read(studio, content)
    assert (result.exit_code, len(result.documents)) == (2, survivors)
    assert words in result.stderr


def test_a_record_that_is_not_an_object_fails_alone(studio):
    result = read(studio, '[{"id": 1},\n7]')
    assert (result.exit_code, result.documents) == (1, [{"id": 1}])
    assert "line 2: the record is a number" in result.stderr


@given(json_objects, st.integers(0, 12))
def test_a_record_is_read_alike_at_any_usual_depth(record, wrappers):
    for at in range(wrappers):
        record = {"a": [record] if at % 2 else record}
    assert repr(parse_fields(json.dumps(record).encode())) == repr((record, True))


def test_a_record_may_be_exactly_as_deep_as_the_limit():
    def nested(levels):
        return b'{"a":' * (levels - 1) + b"[]" + b"}" * (levels - 1)

    assert parse_fields(nested(MAX_NESTING))[0] == json.loads(nested(MAX_NESTING))
    with pytest.raises(PastLimit):
        parse_fields(nested(MAX_NESTING + 1))
