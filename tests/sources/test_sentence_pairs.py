import gzip
import lzma
import zipfile

import pytest

from kgembed.core.errors import InputError
from kgembed.sources.report import collect_report
from kgembed.sources.sentence_pairs import find_pair_files, read_sentence_pairs

PAIRS = [
    ("The dog sleeps, and so do I.", "Der Hund schläft, und ich auch."),
    ('"Stop," she said; he went on.', "„Halt“, sagte sie; er ging weiter."),
    ("Click Save.", "Klicken Sie auf Speichern."),
]
ENGLISH, GERMAN = ("".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1))
TMX = """<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body>
<tu><tuv xml:lang="de-DE">
<seg>Klicken Sie auf <bpt>&lt;b&gt;</bpt>Speichern<ept>&lt;/b&gt;</ept>.</seg></tuv>
<tuv xml:lang="fr"><seg>Cliquez.</seg></tuv><tuv xml:lang="EN-US"><seg>Click
<hi>Save</hi>.</seg></tuv></tu><tu><tuv lang="en"><seg>Untranslated</seg></tuv></tu></body></tmx>"""


def read_pairs(path, languages=("en", "de")):
    return list(read_sentence_pairs(find_pair_files(path, languages), languages))


def quote_cell(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{en}\t{de}\n" for en, de in PAIRS),
        "".join(f"{en}\t\t{de}\n" for en, de in PAIRS),
        "".join(f"{en} ||| {de}\n" for en, de in PAIRS),
        "".join(f"{7 * n}\t{en}\t{n}\t{de}\r\n" for n, (en, de) in enumerate(PAIRS)),
        "\ufeffGerman,English\n"
        + "".join(f"{quote_cell(de)},{quote_cell(en)}\n" for en, de in PAIRS),
    ],
)
def test_tables_give_the_same_pairs(tmp_path, content):
    (path := tmp_path / "news.en-de.txt.xz").write_bytes(lzma.compress(content.encode()))
    assert read_pairs(path) == PAIRS


@pytest.mark.parametrize("name", ["News.de-en", "News.de-en.de", "News.de-en.en.gz"])
def test_line_aligned_files_are_found_by_either_name_or_the_prefix(tmp_path, name):
    (tmp_path / "News.de-en.en.gz").write_bytes(gzip.compress(ENGLISH.encode()))
    (tmp_path / "News.de-en.de").write_bytes(GERMAN.replace(" und", "\rund").encode() + b"\n")
    (tmp_path / "Books.de-en.de").write_text("Ein Buch.\n")
    assert read_pairs(tmp_path / name) == PAIRS


def test_opus_zip_is_read(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "de-en.txt.zip", "w") as archive:
        for name, text in {"README": "x", "N.de-en.de": GERMAN, "N.de-en.en": ENGLISH}.items():
            archive.writestr(name, text)
    assert read_pairs(path) == PAIRS


def test_files_of_unequal_length_are_refused(tmp_path):
    (tmp_path / "news.en").write_text(ENGLISH + "One more.\n", "utf-8")
    (tmp_path / "news.de").write_text(GERMAN, "utf-8")
    with pytest.raises(InputError, match=r"news\.de: has 3 lines, but .*news\.en has 4"):
        read_pairs(tmp_path / "news.de")


def test_one_file_of_a_pair_is_refused(tmp_path):
    (path := tmp_path / "news.en").write_text(ENGLISH, "utf-8")
    with pytest.raises(InputError, match=r"news\.en: .*no file .* in de"):
        read_pairs(path)


def test_text_in_one_language_is_not_split_at_its_commas(tmp_path):
    (path := tmp_path / "news.txt").write_text("Yes, sir.\nNo, not now.\nWell, no, sir.\n" * 5)
    with pytest.raises(InputError, match="rows differ in their number of columns"):
        read_pairs(path)


def test_tmx_is_read_by_language_without_formatting_codes(tmp_path):
    (path := tmp_path / "memory.TMX").write_text(TMX, "utf-16")
    assert read_pairs(path) == PAIRS[2:]
    with pytest.raises(InputError, match=r"no segment in pl.*\(de, en, fr\)"):
        read_pairs(path, ("en", "pl"))
    path.write_text(TMX[:-20], "utf-16")
    with pytest.raises(InputError, match=r"not well-formed XML .*line 5"):
        read_pairs(path)


def test_a_truncated_compressed_tmx_is_not_reported_as_malformed_xml(tmp_path):
    (path := tmp_path / "memory.tmx.gz").write_bytes(gzip.compress(TMX.encode("utf-16"))[:-20])
    with pytest.raises(InputError, match=r"^[^;]*cut off[^;]*; download or copy it again$"):
        read_pairs(path)


def test_unusable_pairs_are_counted(tmp_path):
    rows = [*PAIRS, ("Hello", ""), ("OK", "ok"), ("word " * 400, "Wort"), ("a", "b\tc")]
    (path := tmp_path / "news.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    with collect_report() as report:
        assert read_pairs(path) == PAIRS
    assert [(skipped.count, skipped.examples[0][0]) for skipped in report.skipped.values()] == [
        (1, line) for line in (4, 5, 6, 7)
    ]
    path.write_text("OK\tOK\n!!!\t???\n")
    with pytest.raises(InputError, match="only empty, copied or overlong"):
        read_pairs(path)
