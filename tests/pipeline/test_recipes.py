import re
import tomllib

import pytest
from click.testing import CliRunner
from kgembed.cli.main import main

import kgembed


def run_command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def recipe(toy_data, files, tmp_path):
    """The recipe of `files.output`, above its sources."""
    (tmp_path / "data").mkdir()
    pairs = "".join(f"{de}\t{en}\n" for de, en in zip(toy_data.de[:50], toy_data.en, strict=False))
    dictionary = files.text("data/de-en.tsv", pairs)
    init = files.vectors(dict(zip(toy_data.en, toy_data.vectors, strict=True)))
    options = {"seed": 3, "relation_weights": {"translation": 2}, "languages": ["de"]}
    kgembed.expand(init, dictionaries=[("de", "en", dictionary)], output=files.output, **options)
    return files.text("recipe.toml", run_command("info", files.output, "--recipe"))


def test_a_recipe_reproduces_its_space_and_names_no_directory(recipe, files, tmp_path, caplog):
    run_command("expand", "--recipe", recipe, "-o", tmp_path / "again.h5")
    assert (tmp_path / "again.h5").read_bytes() == files.output.read_bytes()
    assert tmp_path.name.encode() not in files.output.read_bytes()
    assert "differs" not in caplog.text


def test_options_add_sources_and_replace_settings(recipe, files, toy_data, tmp_path):
    more = files.text("more.tsv", f"neuwort\t{toy_data.en[60]}\n")
    output = tmp_path / "more.h5"
    run_command(
        "expand", "--recipe", recipe, "--dictionary", "de", "en", more, "--seed", 4, "-o", output
    )
    (build,) = kgembed.load(output).info()["builds"]
    assert [source["path"] for source in build["sources"]] == ["init.bin", "de-en.tsv", "more.tsv"]
    assert (build["settings"]["seed"], build["settings"]["relation_weights"]) == (
        4,
        {"translation": 2},
    )


def test_a_changed_source_is_reported(recipe, toy_data, tmp_path, caplog):
    with (tmp_path / "data" / "de-en.tsv").open("a") as file:
        file.write(f"neuwort\t{toy_data.en[60]}\n")
    kgembed.expand(recipe=recipe, output=tmp_path / "again.h5")
    assert "de-en.tsv: differs from the recipe" in caplog.text
    assert "init.bin: differs" not in caplog.text


def test_earlier_builds_pass_through_exports_and_inits(recipe, files, toy_data, tmp_path):
    (small,) = kgembed.load(files.output).export(tmp_path / "small.h5", top=200)
    assert run_command("info", small, "--recipe").startswith("# This builds the space before")
    lexicons = [("en", files.text("synonyms.txt", f"{toy_data.en[0]} newword\n"))]
    space = kgembed.expand(small, lexicons=lexicons, freeze=True, output=tmp_path / "next.h5")
    printed = tomllib.loads(run_command("info", space.stored.path, "--recipe"))
    assert printed["earlier_builds"] == [tomllib.loads(recipe.read_text())]
    assert [(s["role"], s["languages"]) for s in printed["sources"]] == [
        ("init", ["en"]),
        ("lexicon", ["en"]),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed = 3", "seed = ", r"Invalid value \(at line \d+, column \d+\)"),
        ("seed = 3", 'seed = "3"', r"Expected `int`, got `str` - at `\$\.seed`"),
        ("seed = 3", "seed = -3", "seed is -3"),
        ("seed = 3", "sead = 3", "unknown key `sead`"),
        ("seed = 3", 'output = "other.h5"', "unknown key `output`"),
        ('path = "init.bin"', 'file = "init.bin"', r"unknown field `file` - at `\$\.sources\[0\]`"),
        ('"dictionary"', '"glossary"', "source 2: role is 'glossary'; give one of init,"),
        ('"dictionary"', '"wordnet"', "source 2: languages is .*; give 0 for the role wordnet"),
        ("de-en.tsv", "gone.tsv", "source 2: gone.tsv is not in or below"),
    ],
)
def test_a_malformed_recipe_is_refused(files, old, new, message):
    text = """[settings]\nseed = 3\n[[sources]]\nrole = "init"\npath = "init.bin"
        [[sources]]\nrole = "dictionary"\nlanguages = ["de", "en"]\npath = "de-en.tsv"\n"""
    files.text("init.bin", "")
    path = files.text("recipe.toml", text.replace(old, new))
    with pytest.raises(kgembed.InputError, match=f"{re.escape(str(path))}.*{message}"):
        kgembed.expand(recipe=path, output=files.output)
