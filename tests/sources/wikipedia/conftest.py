from xml.sax.saxutils import escape

import pytest


class ExportBuilder:
    """Builds the XML of small exports."""

    @staticmethod
    def make_page(title, *texts, id=1, ns=0, extra=""):
        revisions = "".join(
            f"<revision><id>9{i}</id><timestamp>2020-01-{i + 1:02}T00:00:00Z</timestamp>"
            f"<text>{escape(text)}</text></revision>"
            for i, text in enumerate(texts)
        )
        namespace = "" if ns is None else f"<ns>{ns}</ns>"
        title = f"<title>{escape(title)}</title>"
        return f"<page>{title}{namespace}<id>{id}</id>{extra}{revisions}</page>\n"

    @staticmethod
    def make_xml(*pages, language="de", database=None, schema="0.11"):
        siteinfo = (
            f"<siteinfo><dbname>{database}</dbname><namespaces><namespace key='0'/>"
            "<namespace key='104'>Anhang</namespace></namespaces></siteinfo>"
        )
        declared = f' xml:lang="{language}"' if language else ""
        return (
            f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/"{declared}>\n'
            f"{siteinfo if database else ''}{''.join(pages)}</mediawiki>\n"
        )

    @staticmethod
    def make_sql(table, columns, statements, database="dewiki"):
        definitions = "".join(f"  `{column}` varbinary(255) NOT NULL,\n" for column in columns)
        return (
            f"-- Host: localhost    Database: {database}\n"
            f"CREATE TABLE `{table}` (\n{definitions}  PRIMARY KEY (`{columns[0]}`)\n) ENGINE=x;\n"
            f"/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;\n{statements}\n"
            f"/*!40000 ALTER TABLE `{table}` ENABLE KEYS */;\n"
        )


@pytest.fixture(scope="session")
def export():
    return ExportBuilder


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
