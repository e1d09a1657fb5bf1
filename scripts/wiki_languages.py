"""Writes resources/wikipedia/languages.json from the tables of mwconstants (MIT licence).

pip install mwconstants && python scripts/wiki_languages.py
"""

import json
from collections import defaultdict
from pathlib import Path

from mwconstants import NON_WHITESPACE_LANGUAGES
from mwconstants.constants.c_media import DEF_OPTION_TAGS, IMG_OPTION_ALIASES
from mwconstants.constants.c_namespaces import DEFAULT_NAMESPACES, NAMESPACE_ALIASES

from kgembed.language.languages import get_wikimedia_code
from kgembed.sources.wikipedia.site import NS_CATEGORY, NS_FILE

OUTPUT = Path(__file__).parents[1] / "resources" / "wikipedia" / "languages.json"
NAMESPACE_IDS = {"Media": -2, "File": NS_FILE, "Template": 10, "Category": NS_CATEGORY}
OTHER_NAMESPACE_ID = 4  # the readers treat all other namespaces alike


def build_entry(namespaces: dict[str, dict], options: dict[str, list[str]]) -> dict:
    names = defaultdict(set)
    for name, metadata in namespaces.items():
        namespace_id = NAMESPACE_IDS.get(metadata.get("canonical", name), OTHER_NAMESPACE_ID)
        names[namespace_id] |= {alias.lower() for alias in (name, *metadata.get("aliases", ()))}
    kinds = ("keywords", "startswith", "endswith")  # the last two are affixes of a number
    words = {word.strip("_ ").lower() for kind in kinds for word in options.get(kind, ())}
    return {
        "namespaces": {
            namespace_id: "|".join(sorted(names[namespace_id])) for namespace_id in sorted(names)
        },
        "image_options": "|".join(sorted(words)),
    }


def main() -> None:
    table = {
        get_wikimedia_code(code): build_entry(namespaces, IMG_OPTION_ALIASES.get(code, {}))
        for code, namespaces in sorted(NAMESPACE_ALIASES.items())
    }
    for code in NON_WHITESPACE_LANGUAGES:  # what follows a link there is another word
        table[code]["link_trail"] = ""
    # The English names are valid on every wiki.
    defaults = {name: {"aliases": aliases} for name, aliases in DEFAULT_NAMESPACES.items()}
    table["en"] = build_entry(defaults, DEF_OPTION_TAGS)
    lines = [
        f'"{code}": {json.dumps(settings, ensure_ascii=False)}' for code, settings in table.items()
    ]
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8", newline="\n")


if __name__ == "__main__":
    main()
