import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgembed.core.errors import InputError
from kgembed.sources.wikipedia.sql import read_columns, read_langlinks, read_page_props

COLUMNS = ("ll_from", "ll_lang", "ll_title")
INSERT = "INSERT INTO `langlinks` VALUES"
ROWS = [(1, "frwiki:L'eau"), (2, 'enwiki:A "b"),(c\\'), (30, "be-taraskwiki:Вада")]
SQL_ROWS = [r"(1,'fr','L\'eau')", r"(2,'en','A \"b\"),(c\\')", "(30,'be-x-old','Вада')"]
deterministic = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.fixture(scope="module")
def langlinks(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "langlinks.sql"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [row for columns in read_langlinks(path) for row in zip(*columns, strict=True)]

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "statements",
    [
        f"{INSERT} {','.join(SQL_ROWS)};",
        "\n".join(f"{INSERT} {row};" for row in SQL_ROWS),
        INSERT + "\n" + ",\n".join(SQL_ROWS) + ";",
        f"INSERT INTO `langlinks` (`ll_from`, `ll_lang`, `ll_title`) VALUES {', '.join(SQL_ROWS)};",
        f"{INSERT} {','.join(SQL_ROWS)};".replace(",'", ",_binary '").replace(r"L\'", "L''"),
    ],
)
def test_layouts(export, langlinks, statements, line_end):
    assert (
        langlinks(export.make_sql("langlinks", COLUMNS, statements).replace("\n", line_end)) == ROWS
    )


def test_columns_come_from_the_definition(export, langlinks):
    columns = ("ll_title", "ll_new", "ll_from", "ll_lang")
    statement = f"{INSERT} ('Eau',NULL,1,'fr'),('Water','a,b)',2,'en');"
    assert langlinks(export.make_sql("langlinks", columns, statement)) == [
        (1, "frwiki:Eau"),
        (2, "enwiki:Water"),
    ]
    with pytest.raises(InputError, match="no column ll_title"):
        langlinks(export.make_sql("langlinks", COLUMNS[:2], ""))


def test_links_with_invalid_titles_are_skipped(export, langlinks):
    statement = f"{INSERT} (1,'fr',''),(2,'fr','Eau#Glace'),(3,'fr','CUT'),(4,'fr','a|b');"
    content = export.make_sql("langlinks", COLUMNS, statement).encode().replace(b"CUT", b"Caf\xc3")
    assert langlinks(content) == []
    assert langlinks(export.make_sql("langlinks", COLUMNS, "")) == []


def test_page_props(export, write_file):
    statement = (
        "INSERT INTO `page_props` VALUES (1,'wikibase_item','Q64',NULL),"
        "(1,'templatedata','RAW\\0\\n',-1.5e3),(2,'disambiguation','',0),(3,'hiddencat','',NULL);"
    )
    sql = export.make_sql(
        "page_props", ("pp_page", "pp_propname", "pp_value", "pp_sortkey"), statement
    )
    path = write_file(
        "page_props.sql", sql.encode().replace(b"RAW", b"\x1f\x8b\xff\xe2\\'\x85\xe2")
    )
    (columns,) = read_page_props(path)
    assert [row for row in zip(*columns, strict=True) if row[1] != "templatedata"] == [
        (1, "wikibase_item", "Q64"),
        (2, "disambiguation", ""),
        (3, "hiddencat", ""),
    ]


def test_truncated_table_is_detected(export, langlinks):
    statements = "\n".join(f"{INSERT} {row};" for row in SQL_ROWS)
    content = export.make_sql("langlinks", COLUMNS, statements).encode()
    for end in range(content.index(b"INSERT"), content.index(b"ENABLE")):
        with pytest.raises(InputError, match=r"line \d+: truncated or corrupt"):
            langlinks(content[:end])


@deterministic
@given(st.lists(st.text("ab'\"\\(),; \n\r\0é語\x85", min_size=1), min_size=1))
def test_escaped_text_round_trips(export, tmp_path_factory, titles):
    escapes = str.maketrans(
        {"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\r": r"\r", "\0": r"\0"}
    )
    rows = ",".join(f"({i},'en','{title.translate(escapes)}')" for i, title in enumerate(titles))
    path = tmp_path_factory.getbasetemp() / "any-text.sql"
    path.write_text(export.make_sql("langlinks", COLUMNS, f"{INSERT} {rows};"), "utf-8")
    ((_, _, parsed),) = read_columns(path, "langlinks", COLUMNS)
    assert list(parsed) == titles


@deterministic
@given(
    st.integers(0, 400),
    st.integers(0, 5),
    st.binary(max_size=4) | st.sampled_from([b"'", b"\\", b"\n", b"),("]),
)
def test_corruption_gives_rows_or_an_input_error(export, langlinks, offset, length, noise):
    content = export.make_sql("langlinks", COLUMNS, f"{INSERT} {','.join(SQL_ROWS)};").encode()
    try:
        rows = langlinks(content[:offset] + noise + content[offset + length :])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert len(rows) >= len(ROWS) - 2  # damage within strings reaches two rows at most
