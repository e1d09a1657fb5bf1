import pytest

import kgembed


@pytest.fixture(scope="module")
def spaces(toy_data, module_files):
    """A space with a dictionary, and a frozen build on it with a term base that contradicts it."""
    files, de, en = module_files, toy_data.de, toy_data.en
    pairs = "".join(f"{german}\t{english}\n" for german, english in zip(de, en, strict=True))
    base = kgembed.expand(
        toy_data.init,
        dictionaries=[("de", "en", files.text("words.tsv", pairs))],
        output=files.output,
    )
    rows = [f"{de[0]},{en[5]},", f"{de[1]},{en[1].upper()},forbidden", "Qxzvw,xqzzy wvq,preferred"]
    termbases = [("de", "en", files.text("terms.csv", "\n".join(["de,en,status", *rows])))]
    return base, kgembed.expand(
        files.output, termbases=termbases, freeze=True, output=files.output.with_name("fixed.h5")
    )


def check_pairs(space, toy_data):
    de, en = ([f"{code}:{word}" for word in getattr(toy_data, code)] for code in ("de", "en"))
    for german, english in [(de[0], en[5]), ("de:Qxzvw", "en:xqzzy wvq")]:
        assert space.translate(german, "en")[0] == (english, 1.0)
        assert space.translate(english.upper().replace("EN:", "en:"), "de", 1) == [(german, 1.0)]
    assert en[1] not in dict(space.translate(de[1], "en", 20))
    assert de[1] not in dict(space.translate(en[1], "de", 20))


def test_pairs_hold_and_harm_no_others(spaces, toy_data):
    base, fixed = spaces
    assert base.translate(f"de:{toy_data.de[1]}", "en")[0][0] == f"en:{toy_data.en[1]}"
    check_pairs(fixed, toy_data)
    ranking = fixed.translate(f"de:{toy_data.de[0]}", "en", context=" ".join(toy_data.de[:3]))
    assert ranking[0] == (f"en:{toy_data.en[5]}", 1.0)
    others = [f"de:{word}" for word in toy_data.de[6:]]
    assert [ranking[0][0] for ranking in fixed.translate(others, "en")] == [
        f"en:{word}" for word in toy_data.en[6:]
    ]


def test_pairs_hold_after_an_export_and_later_builds(spaces, toy_data, files):
    spaces[1].export(files.output, lang="de,en", top=400)
    for number in range(2):
        lexicons = [("en", files.text("same.txt", f"{toy_data.en[2]} new{'x' * number}\n"))]
        space = kgembed.expand(
            files.output, lexicons=lexicons, freeze=True, output=files.output, force=True
        )
    check_pairs(space, toy_data)


def test_an_export_of_listed_keys_reveals_no_other_pair(spaces, toy_data, files):
    spaces[1].export(files.output, keys=[f"de:{toy_data.de[0]}", f"en:{toy_data.en[5]}"])
    assert b"Qxzvw" not in files.output.read_bytes()
    assert len(kgembed.load(files.output).stored.read_termbase()) == 2


def test_overruled_pairs_and_terms_without_a_vector_are_listed(spaces, toy_data, files, caplog):
    de, en = toy_data.de, toy_data.en
    rows = [f"{de[0]},{en[7]}", f"{de[0]},{en[8]}", f"{de[1]},{en[1]}"]
    termbases = [("de", "en", files.text("new.csv", "\n".join(rows)))]
    space = kgembed.expand(
        spaces[1].stored.path, termbases=termbases, freeze=True, output=files.output
    )
    assert [space.translate(f"de:{de[n]}", "en")[0][0] for n in (0, 1)] == [
        f"en:{en[7]}",
        f"en:{en[1]}",
    ]
    assert f"new.csv: de:{de[0]} -> en:{en[8]} cannot be preferred, since new.csv" in caplog.text
    assert f"terms.csv: de:{de[0]} -> en:{en[5]} cannot be preferred, since new.csv" in caplog.text
    assert "terms.csv: de:Qxzvw has no vector" in caplog.text


def test_unfrozen_vectors_move(spaces, toy_data, files):
    pair = f"de:{toy_data.de[0]}", f"en:{toy_data.en[5]}"
    termbases = [("de", "en", files.text("terms.csv", f"{toy_data.de[0]},{toy_data.en[5]}\n"))]
    moved = kgembed.expand(spaces[0].stored.path, termbases=termbases, output=files.output)
    assert moved.similarity(*pair) > spaces[0].similarity(*pair) + 0.2
