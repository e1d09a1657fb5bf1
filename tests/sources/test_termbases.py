import openpyxl
import pytest

from kgembed.core.errors import InputError
from kgembed.sources.report import collect_report
from kgembed.sources.termbases import read_term_pairs, read_termbase

ROWS = [
    ("Rechnung", "invoice", "preferred"),
    ("Rechnung", "bill", "Do not use"),
    ("Konto", "account", ""),
]
EXPECTED = {
    (*pair, status)
    for german, english, status in [
        ("de:Rechnung", "en:invoice", "preferred"),
        ("de:Rechnung", "en:bill", "forbidden"),
        ("de:Konto", "en:account", "preferred"),
    ]
    for pair in [(german, english), (english, german)]
}
TBX_2008 = """<martif><text><body><termEntry>
<langSet xml:lang="de-DE"><tig><term>Rechnung</term></tig></langSet>
<langSet xml:lang="fr"><tig><term>facture</term></tig></langSet>
<langSet xml:lang="en"><ntig><termGrp><term>bill</term>
<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termGrp></ntig>
<tig><term>in<hi>voice</hi></term></tig></langSet></termEntry></body></text></martif>"""
TBX_2019 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="urn:min"><conceptEntry>
<langSec xml:lang="de"><termSec><term>Rechnung</term></termSec></langSec>
<langSec xml:lang="en"><termSec><term>invoice</term></termSec><termSec><term>bill</term>
<min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec></langSec>
</conceptEntry></tbx>"""


def read_pairs(path):
    return {pair[:3] for pair in read_term_pairs(path, "de", "en")}


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "header", [None, ("de", "en", "status"), ("German", "English", "Freigabe")]
)
def test_tables(files, separator, header):
    lines = [separator.join(row) for row in filter(None, [header, *ROWS])]
    assert read_pairs(files.text("terms.csv", "\n".join(lines))) == EXPECTED


def test_a_header_orders_the_columns_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for german, english, status in [("Deutsch", "English", "Status"), *ROWS]:
        book.active.append(
            [status, english, german, 'a "note"\non two lines' if status != "Status" else "Note"]
        )
    book.active.merge_cells("C2:C3")  # Rechnung
    book.create_sheet("empty")
    book.save(tmp_path / "terms.xlsx")
    assert read_pairs(tmp_path / "terms.xlsx") == EXPECTED
    book["empty"].append(["Haus", "house"])
    book.save(tmp_path / "terms.xlsx")
    with pytest.raises(InputError, match="has 2 sheets with data"):
        read_pairs(tmp_path / "terms.xlsx")


@pytest.mark.parametrize("text", [TBX_2008, TBX_2019])
def test_a_deprecated_term_is_translated_but_never_offered(files, text):
    path = files.text("terms.tbx", text)
    assert read_pairs(path) == {
        ("de:Rechnung", "en:invoice", "preferred"),
        ("de:Rechnung", "en:bill", "forbidden"),
        ("en:invoice", "de:Rechnung", "preferred"),
        ("en:bill", "de:Rechnung", "preferred"),
    }
    assert [fact.object for fact in read_termbase(path, "de", "en")] == ["en:invoice"]


def test_a_status_word_can_be_a_term(files):
    path = files.text("terms.csv", "de,en\nverboten,forbidden\nKonto,account\nBeleg,receipt\n")
    assert ("de:verboten", "en:forbidden", "preferred") in read_pairs(path)


def test_later_synonyms_of_a_cell_are_admitted_and_half_rows_are_counted(files):
    path = files.text("terms.tsv", "Konto\taccount; ledger\nBeleg\treceipt\nLeer\t\n")
    with collect_report() as report:
        assert ("de:Konto", "en:ledger", "admitted") in read_pairs(path)
    assert "line 3 Leer" in str(report)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "t.csv",
            "de,en,status\nKonto,account,maybe\n",
            "line 2: the status is 'maybe'; write preferred",
        ),
        ("t.csv", "de,en,forbidden\nKonto,account,yes\n", "heading 'forbidden' names a status"),
        (
            "t.csv",
            "Konto,account,no\nBeleg,receipt,yes\n",
            "line 1: has 3 columns, not 2; name every",
        ),
        (
            "t.csv",
            "de,status,en,status\nKonto,admitted,account,forbidden\n",
            "columns 2 and 4 hold",
        ),
        ("t.csv", "Konto,preferred\nBeleg,forbidden\n", "add a header row"),
        ("t.tbx", TBX_2008[:200], r"not well-formed XML \(.*line \d+, column"),
        ("t.tbx", TBX_2008.replace("deprecatedTerm", "odd"), "entry 1: the status is"),
        ("t.tbx", TBX_2019.replace('"de"', '"nl"'), "holds no names"),
        ("t.xlsx", "de,en\n", "is no readable spreadsheet"),
    ],
)
def test_malformed_files_are_refused(files, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read_termbase(files.text(name, text), "de", "en"))
