import gzip
import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from tests.sources.test_json_files import read

CSV = 'id,title,company.name,zip\n007,"Café, 12"" pipe\nnights",Oakum & Tar,00501\n8,Welder,Total,\n'
JOBS = [
    {"id": "007", "title": 'Café, 12" pipe\nnights', "company": {"name": "Oakum & Tar"}, "zip": "00501"},
    {"id": "8", "title": "Welder", "company": {"name": "Total"}, "zip": ""},
]


def separated_by(separator):
    return CSV.replace(",", separator).replace(f"Café{separator}", "Café,")


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = "000"
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV,
        CSV.removesuffix("\n"),
        CSV.replace("zip\n", "zip\r").replace("501\n", "501\r\n\r\n,,,\r\n"),
        *map(separated_by, ";\t|"),
        "sep=;\n" + separated_by(";"),
        "Open jobs, December\n\n" + separated_by(";"),
        "Open jobs,,,\nExported,2026-12-01,,\n" + CSV,
        CSV.replace("zip\n", " zip ,,\n").replace("Total,", " Total "),
        CSV + "id,title,company.name,zip\nTotal,,,2\n",
        gzip.compress(CSV.encode()),
        zipped(jobs=CSV),
        CSV.encode("cp1252"),
        separated_by("\t").encode("utf-16"),
    ],
    ids=lambda content: None if isinstance(content, str) else "packed",
)
def test_a_table_as_people_save_it(studio, content):
    result = read(studio, content)
    assert (result.exit_code, result.documents) == (0, JOBS)


def test_decimal_commas_and_short_rows(studio):
    assert read(studio, "id;pay;note\n1;12,5\n2;13,5\n").documents == [
        {"id": "1", "pay": "12,5", "note": ""},
        {"id": "2", "pay": "13,5", "note": ""},
    ]


def test_column_names_that_are_not_paths(studio):
    result = read(studio, ",Ref. no.,place,place.city,absolute_url,internal_job_id\n0,a,b,c,d,e\n")
    assert result.documents == [
        {"column_1": "0", "Ref. no.": "a", "place": "b", "place.city": "c", "absolute_url": "d", "internal_job_id": "e"}
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_workbook(studio, pack):
    rows = [
        ["Open jobs"],
        [],
        ["id", "pay.min", "remote", "posted", "zip"],
        [7, 0.1 + 0.2, True, date(2026, 12, 1), "00501"],
    ]
    rows += [[], [1009299112505, 58000.0, None, datetime(2026, 12, 1, 9, 30)]]
    assert read(studio, pack(workbook(Notes=[["Read me"]], Export=rows))).documents == [
        {"id": "007", "pay": {"min": "0.3"}, "remote": "TRUE", "posted": "2026-12-01", "zip": "00501"},
        {"id": "1009299112505", "pay": {"min": "58000"}, "remote": "", "posted": "2026-12-01T09:30:00", "zip": ""},
    ]


def test_of_several_tables_the_sheet_named_jobs_is_read(studio):
    content = workbook(Old=[["id", "title"], ["a", "A"]], Jobs=[["id", "title"], ["b", "B"]])
    assert read(studio, content).documents == [{"id": "b", "title": "B"}]


DAMAGE = {
    "line 2: a quote is never closed": (CSV[:45], 0),
    "line 4: the file ends after 2 of 4 cells": (CSV[:-10], 1),
    "line 5: the row has 5 cells, but the header on line 1 has 4": (CSV + "9,Cook, nights,Oakum,1\n", 2),
    "line 5: the row has 1 cell": (CSV + "Made by Exporter\n", 2),
    "line 5: text follows a closing quote": (CSV + '9,"12" pipe",Oakum,1\n', 2),
    'line 1: two columns are named "id"': ("id,title,id\n1,2,3\n", 0),
    "line 5: the record is larger": (CSV + '9,"' + ("x" * 999 + "\n") * 11_000, 2),
    "no header of two or more columns": ("Service unavailable\n", 0),
    "other text stands before the JSON": ('// jobs\n{"id": 1, "title": "A"}\n{"id": 2, "title": "B"}\n', 0),
    "several sheets hold a table (A, B)": (workbook(A=[["id", "title"]], B=[["id", "title"]]), 0),
    "cut short or damaged": (workbook(A=[["id", "title"]])[:-100], 0),
    "not an xlsx workbook": (zipped(**{"[Content_Types].xml": "<Types/>", "word": "x"}), 0),
    "the zip holds 2 files": (zipped(a=CSV, b=CSV), 0),
    "200 times its size": (zipped(a="0" * 30_000_000), 0),
    "old .xls workbook": (b"\xd0\xcf\x11\xe0\xa1\xb1", 0),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_named(studio, words):
    content, survivors = DAMAGE[words]
    result = read(studio, content)
    assert (result.exit_code, result.documents) == (2, JOBS[:survivors])
    assert words in result.stderr


def test_a_cut_off_table_removes_nothing(studio):
    studio.jobs_file.write_text(CSV.replace("id,", "ID,"), "utf-8")
    studio.set_up()
    assert studio.sync()["written"] == 2
    studio.jobs_file.write_text(CSV.replace("id,", "ID,")[:-10], "utf-8")
    assert studio.sync().pick("status", "removed") == ("failed", 0)
    assert set(studio.delivered()) == {"007", "8"}
