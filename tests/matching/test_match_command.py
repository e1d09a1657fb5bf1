import csv
import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run_match(space_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("goods.txt").write_text("house, dog\npeach\n", "utf-8")

    def invoke(arguments, **files):
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            Path(name.replace("_", ".")).write_bytes(data)
        return CliRunner().invoke(main, ["match", str(space_path), *arguments.split()])

    return invoke


def parse_rows(result):
    """Return the rows that `result` printed, without the score column."""
    assert result.exit_code == 0, result.output
    return [line.split("\t")[:-1] for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        'no,Item,note\n1,"dog, house",-5\n2,zzgrqwk\n3,,x\n',
        "\ufeffOrders\r\nno;Item;note\r\n1;dog, house;-5\r\n2;zzgrqwk;\r\n3;;x\r\n",
        "no\tItem\tnote\n1\tdog, house\t-5\n2\tzzgrqwk\n3\t\tx\n".encode("utf-16"),
    ],
)
def test_every_input_row_and_column_is_preserved(run_match, content):
    assert parse_rows(run_match("q.csv goods.txt --column item", q_csv=content)) == [
        ["no", "Item", "note", "match"],
        ["1", "dog, house", "-5", "house, dog"],
        ["2", "zzgrqwk", "", ""],
        ["3", "", "x", ""],
    ]


@pytest.mark.parametrize(
    ("arguments", "content"),
    [
        ("q.txt goods.txt", "dog, house\n"),
        ("q.csv goods.txt", 'name\n"dog, house"\n'),
        ("q.csv goods.txt --column item", "item\ndog, house\n"),
    ],
)
def test_a_list_has_a_name_on_each_line(run_match, arguments, content):
    rows = parse_rows(run_match(arguments, q_txt=content, q_csv=content))
    assert rows[1:] == [["dog, house", "house, dog"]]


def test_a_column_may_be_empty_throughout(run_match):
    rows = parse_rows(run_match("q.csv goods.txt", q_csv="name,note\n" + "peach,\n" * 30))
    assert rows[1:] == [["peach", "", "peach"]] * 30


def test_candidates_with_ids(run_match):
    table = "A\tdog house\nA\tkennel\nB\tpeach\n"
    result = run_match(
        "q.txt c.tsv --candidate-column 2 --id-column 1", q_txt="kennels", c_tsv=table
    )
    assert parse_rows(result)[1:] == [["kennels", "A", "dog house"]]


def test_among_shows_labels(run_match):
    assert parse_rows(run_match("q.txt --among wd: --lang de", q_txt="Köln"))[1][:2] == [
        "Köln",
        "wd:Q365",
    ]
    line = json.loads(run_match("q.txt --among wd: --lang de --json").stdout)
    assert line["results"][0]["match_label"] in ("Köln", "Cologne")


def test_formulas_and_control_characters_are_escaped(run_match):
    files = {"q_tsv": "name\t@note\n=peach\t\x1b[2J\n", "c_txt": "+peach\n"}
    expected = [["name", "'@note", "match"], ["'=peach", "\\x1b[2J", "'+peach"]]
    assert parse_rows(run_match("q.tsv c.txt", **files)) == expected
    assert parse_rows(run_match("q.tsv c.txt -o out.csv")) == []
    lines = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert [cells[:-1] for cells in csv.reader(lines)] == expected
    assert "already exists" in run_match("q.tsv c.txt -o out.csv").stderr


def read_output(result):
    assert result.exit_code == 0, result.output
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "rows",
    [
        [["name", "id"], ["# 4 peach", "007"], ["peach", "  padded "]],
        [["id", "name", "note"], ["1", "peach", 'first line\n\n"third" line'], ["2", "name", ""]],
        [["name"], ["peach"], [""], ["- dog"], [""], ["house"]],
        [["Fruit"], ["peach"], ["house"]],
    ],
)
def test_rows_and_cells_stay_aligned(run_match, rows):
    with Path("q.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(row if any(row) else [] for row in rows)
    output = read_output(run_match("q.csv goods.txt -o out.csv"))
    assert [[cell.removeprefix("'") for cell in row[:-2]] for row in output] == rows
    assert output[0][-2:] == ["match", "score"]


def test_column_1_reads_a_csv_list_without_a_header(run_match):
    rows = parse_rows(run_match("q.csv goods.txt --column 1", q_csv="peach\nzzgrqwk\n"))
    assert rows == [["name", "match"], ["peach", "peach"], ["zzgrqwk", ""]]


def test_json_has_the_whole_row(run_match):
    line = json.loads(run_match("q.csv goods.txt --json", q_csv="sku,name\n08,peach\n").stdout)
    assert line["row"] == {"sku": "08", "name": "peach"}


def test_headings_are_distinct(run_match):
    result = run_match("q.csv goods.txt -o out.csv", q_csv="name,match,score\npeach,a,b\n")
    assert read_output(result)[0] == ["name", "match", "score", "match_2", "score_2"]


def test_a_spreadsheet_reads_no_cell_as_a_formula(run_match):
    cells = {"+33612345678": "'+33612345678", "-2e5": "'-2e5", "a;=B1": "a;'=B1", "-7.5": "-7.5"}
    table = "name,note\n" + "".join(f"peach,{cell}\n" for cell in cells)
    rows = read_output(run_match("q.csv goods.txt -o out.csv", q_csv=table))
    assert [row[1] for row in rows[1:]] == list(cells.values())


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("q.csv", "peach", "either CANDIDATES or --among"),
        ("q.csv goods.txt", "", "q.csv: is empty"),
        ("q.csv goods.txt", "no,item\n1,peach", "has several columns"),
        ("q.csv goods.txt --column thing", "no,item\n1,peach", "has no column 'thing'"),
        ("q.csv goods.txt --column thing", "item\npeach", "has no column 'thing'"),
        ("q.csv goods.txt --column 3", "no,item\n1,peach", "has no column '3'"),
        ("q.csv goods.txt", "no,name\n1,house, dog", "line 2: 3 cells under 2 headings"),
        ("q.csv goods.txt", 'no,name\n1,"peach\n2,dog', "line 2: invalid CSV"),
        ("q.csv goods.txt", "name\npeach\n" + "a " * 600, "line 3: a cell of 1,200 characters"),
        ("goods.txt q.csv -o out.xlsx", "peach", "cannot write .xlsx"),
        ("goods.txt q.csv -o q.csv --force", "peach", "is also an input"),
        ("missing.csv goods.txt", "", "missing.csv"),
    ],
)
def test_invalid_input_is_reported(run_match, arguments, content, message):
    result = run_match(arguments, q_csv=content)
    assert result.exit_code != 0
    assert message in result.stderr


def test_the_documented_example(tmp_path, monkeypatch):
    page, sample = (ROOT / "docs/matching.md").read_text("utf-8"), ROOT / "resources/sample"
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    Path("menu.ttl").write_text(blocks["turtle"], "utf-8")
    Path("orders.csv").write_text(blocks["csv"], "utf-8")
    init, dump = sample / "english-sample.bin", sample / "dewiki-sample.xml"
    kgembed.expand(init, dumps=[dump], output="demo.h5", threads=1)
    for _, *arguments in map(shlex.split, blocks["sh"].splitlines()):
        result = CliRunner().invoke(main, arguments)
    expected = [re.split("  +", line)[:3] for line in blocks["text"].splitlines()]
    assert [list(filter(None, row[:3])) for row in parse_rows(result)] == expected
