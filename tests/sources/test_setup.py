"""Changing, reading and showing a source, as the dashboard does."""

import threading

import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.services import forms
from pipeline_studio.services.consent import Cancelled, Consent, NeedsAnswer
from pipeline_studio.services.sources import source_details
from pipeline_studio.services.sources.source_preview import preview_source
from pipeline_studio.services.sources.source_setup import get_source, refresh_source, save_source
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.sources import waiting

TABLE = b"Ref,Stelle,Firma,Link\nA,Koch,Werg,https://werg.example/a\nB,Seiler,,https://werg.example/b\n"


def partner(site, path="/jobs", **settings):
    return SourceSpec(name="partner", type="url", url=site.url + path, **settings)


def test_the_preview_shows_origins_rates_and_cards(site):
    site.files["/jobs"] = TABLE + b"C,too,many,cells,here\nD,Lotse,Teer,\n"
    preview = preview_source(None, partner(site, fields="auto"))
    fields = {each.name: (each.origin, each.percent, each.samples) for each in preview.mapping.fields}
    assert fields["company.name"] == ("Firma", 67, ["Werg", "Teer"])
    assert fields["published_at"] == ("", 0, [])
    assert [card.title for card in preview.mapping.cards] == ["Koch", "Seiler", "Lotse"]
    assert [each[:27] for each in preview.warnings] == ["line 4: the row has 5 cells"]


def test_losses_are_counted_with_the_mapping(site):
    site.files["/jobs"] = TABLE
    refresh_source(source_id := save_source(None, partner(site, fields="auto")))
    save_source(source_id, partner(site, fields={"company": None}), Consent({}))
    with pytest.raises(NeedsAnswer) as asked:
        save_source(source_id, partner(site, fields={"id": "Link"}), Consent({}))
    assert asked.value.question.text.startswith("2 of its 2 jobs would be removed")


def test_faults_are_kept_until_the_settings_change(site):
    site.files["/jobs"] = TABLE + b"C,too,many,cells,here\n"
    refresh_source(source_id := save_source(None, partner(site, fields="auto")))
    (read,) = source_details.reads_of(source_id)
    assert (get_source(source_id).row.failed_count, read.stored, read.failures[0]["place"]) == (1, 2, "line 4")
    save_source(source_id, partner(site, "/typo"))
    assert get_source(source_id).row.failed_count == 0
    with pytest.raises(UserError, match="404"):
        refresh_source(source_id)
    save_source(source_id, partner(site, "/typo").model_copy(update={"name": "renamed"}))
    assert "404" in get_source(source_id).row.error
    save_source(source_id, partner(site))
    assert (get_source(source_id).row.error, get_source(source_id).row.failing) == ("", {})


def test_a_read_of_a_silent_server_can_be_cancelled(site, monkeypatch):
    asked, over, answer = threading.Event(), threading.Event(), site.answer
    monkeypatch.setattr(waiting, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(site, "answer", lambda request: (asked.set(), over.wait(30), answer(request))[-1])
    source_id = save_source(None, partner(site))
    with pytest.raises(Cancelled):
        refresh_source(source_id, Consent({}, asked.is_set))
    over.set()
    assert get_source(source_id).row.fetched_at is None


def test_the_source_of_jobs_added_by_hand_is_not_offered():
    def types(source_id):
        return set(forms.source_form(source_id).layout["properties"]["source"]["variants"])

    assert types(None) == {"file", "url", "job_boards", "jobo", "webhook"}
    assert types(save_source(None, SourceSpec(name="Ours", type="manual"))) == {"manual"}
