"""Checks docs/api.md against the code."""

import inspect
import re
from annotationlib import Format
from pathlib import Path

import pytest

import kgembed

PAGE = (Path(__file__).parents[1] / "docs/api.md").read_text("utf-8")
SPACE = kgembed.Space.from_vectors(["a"], [[1.0]])
PUBLIC = {name: getattr(kgembed, name) for name in kgembed.__all__} | {
    name: getattr(SPACE, name) for name in dir(SPACE) if name[0] != "_" and name != "stored"
}


@pytest.mark.parametrize("name", PUBLIC)
def test_each_public_name_is_listed_with_its_parameters(name):
    if not inspect.isroutine(PUBLIC[name]):
        assert f"`{name}`" in PAGE
        return
    parameters = inspect.signature(
        PUBLIC[name], annotation_format=Format.STRING
    ).parameters.values()
    signature = inspect.Signature(
        [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    )
    assert re.search(r"[`.]" + re.escape(name + str(signature).replace("'", '"')), PAGE)
