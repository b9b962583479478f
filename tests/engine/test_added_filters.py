import pytest

from tests.engine.running import failure, refusal, rendered
from tests.support.studio import chain, liquid


@pytest.mark.parametrize(
    ("chain_of_filters", "value", "expected"),
    [
        (r"regex_extract: '(\d+)\+? years'", "é 5+ years", "5"),
        (r"regex_extract: '\d+ (\w+)', 0", "5 years", "5 years"),
        (r"regex_extract: '\d'", None, None),
        (r"regex_replace: '\s*\([mfd/]+\)', ''", "Cook (m/f/d)", "Cook"),
        (r"regex_replace: '(\pL+), (\pL+)', '\2 \1'", 'Zoë, Ann "x"', 'Ann Zoë "x"'),
        ("regex_replace: 'x*', '-'", "éa", "-é-a-"),
        (
            "add_query: utm_source: 'my board'",
            "https://a.example/j#apply",
            "https://a.example/j?utm_source=my+board#apply",
        ),
        ("add_query: 'a', 'x&y'", "https://a.example/?b=%7e&a=1&c", "https://a.example/?b=%7e&c&a=x%26y"),
        ("add_query: 'a=1&b=2'", "https://a.example/#/j?x=1", "https://a.example/?a=1&b=2#/j?x=1"),
        ("add_query: a: data.none", "https://a.example/", "https://a.example/"),
        ("add_query: a: 1", None, None),
        ("domain", "https://user@WWW.Jobs.example:8080/a", "jobs.example"),
        ("domain", "jobs.example/a?b=http://c.example", "jobs.example"),
        ("domain", "http://[", None),
        ("short_hash", "abc", "ba7816bf"),
        ("short_hash: 4", "abc", "ba78"),
    ],
)
def test_a_filter(chain_of_filters, value, expected):
    assert rendered(f"{{{{ data.v | {chain_of_filters} | json }}}}", v=value) == expected


def test_a_bad_pattern_is_refused_with_its_line():
    assert "line 2: regex_extract: " in refusal(chain(liquid('{\n"a": "{{ data.a | regex_extract: \'(\' }}"}')))


@pytest.mark.parametrize(
    ("applied", "words"),
    [(r"regex_replace: 'a', '\1'", "no group 1"), ("regex_replace: 'a', data.a", "limit of 20 MB")],
)
def test_a_replacement_that_cannot_be_made_fails_the_job(applied, words):
    assert words in failure(liquid(f'{{"a": "{{{{ data.a | {applied} }}}}"}}'), {"a": "a" * 5000})
