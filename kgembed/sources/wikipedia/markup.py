"""Rules for special markup: tags, galleries, language variants, and the text that templates render.

That text is approximated, since a dump's templates cannot be expanded.
"""

import re
from functools import cache, lru_cache
from itertools import count

from kgembed.core.keys import CATEGORY_PREFIX, strip_qualifier
from kgembed.io.streams import read_resource
from kgembed.language.languages import get_wikipedia_code
from kgembed.sources.wikipedia._titles import decode_text, parse_title

_TABLE = read_resource("wikipedia/markup.toml")

TAG_ROLES = {name: role for role, names in _TABLE["tags"].items() for name in names.split()}
OTHER_PROJECTS = frozenset(_TABLE["other_projects"].split())
_VARIANT_LANGUAGES = frozenset(_TABLE["variant_languages"].split())
FILE_NAME = re.compile(r"\.(?:og[ga]|svg|png|jpe?g|gif|wav|mp3|pdf)$", re.IGNORECASE)
# An unclosed gallery runs to the end of the page, so that it is searched for only once.
_GALLERY = re.compile(r"<gallery\b[^<>]*+(?<!/)>.*?(?:</gallery>|\Z)", re.DOTALL | re.IGNORECASE)
_GALLERY_IMAGE = re.compile(
    r"(?:^|(?<=>))[^|<>\n]{1,255}\.[a-zA-Z]{3,4} *+(\|.*?)?(?=$|</gallery>)", re.MULTILINE
)
# `<!--{|` is a table in a comment.
_CONVERSION = re.compile(
    r"-\{(?<!<!--\{)(?:([A-Za-z; -]{1,30})\|)?((?:[^{}]|\{\{[^{}]*+\}\})*+)\}-"
)
_VARIANT = re.compile(r"(?:^|;)\s*+(?:[^;:=]*+=>)?[a-z]{2,3}(?:-[A-Za-z]{2,4})?\s*+:")
_FIELD = re.compile(r"\{([^{}]+)\}")
_AMOUNT = re.compile(r"[-−+±–×x\d.,/ ]+|to|and|or|by|(?:to|and)\(-\)")
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[A-Za-z]{2,8})*")
_STYLE_NUMBER = re.compile(r"\d")
_NON_WORD = re.compile(r"[\d#_/:=]|\w\.\w\w|[a-z][A-Z]{2}")  # numbers, addresses and ids
_NEXT_LETTER = re.compile(r"(?: \([^()]{1,200}\))?,? (\w)")
_MAX_INITIAL_LENGTH = 2
_MAX_NAME_PARTS = 3
_MAX_NAME_WORDS = 2
_DEPTH_CHANGES = {"TemplateOpen": 1, "WikilinkOpen": 1, "TemplateClose": -1, "WikilinkClose": -1}


@cache
def _load_template_rules(language: str) -> tuple[dict[str, str], re.Pattern[str], list[str]]:
    """Return the rules by name, a pattern with a group for each wildcard name, and their rules.

    The rules for `language` override those for all languages.
    """
    rules = {
        name.strip(): rule
        for section in ("any", language)
        for rule, names in _TABLE["templates"].get(section, {}).items()
        for name in names.split(";")
    }
    wildcards = {name: rule for name, rule in rules.items() if "*" in name}
    pattern = "|".join(f"({re.escape(name).replace(r'\*', '.*')})" for name in wildcards)
    return rules, re.compile(pattern), list(wildcards.values())


@cache
def _compile_maintenance_pattern(language: str) -> re.Pattern[str]:
    patterns = (_TABLE["maintenance"].get(section) for section in ("any", language))
    return re.compile("|".join(filter(None, patterns)).replace("\n", ""))


@lru_cache(1 << 12)
def find_rule(raw_name: str, language: str) -> tuple[str, str | None]:
    """Return a template's normalised name and its rule. An exact name precedes a wildcard."""
    name = " ".join(decode_text(raw_name).replace("_", " ").lower().split())
    rules, wildcards, wildcard_rules = _load_template_rules(language)
    if name not in rules and (wildcard := wildcards.fullmatch(name)):
        return name, wildcard_rules[(wildcard.lastindex or 1) - 1]
    return name, rules.get(name)


@lru_cache(1 << 14)
def get_category_title(name: str, language: str) -> str | None:
    """Return the title of the category `name`; None if it is invalid or for maintenance."""
    title = parse_title(name, language)
    is_subject = title and not _compile_maintenance_pattern(language).search(title)
    return CATEGORY_PREFIX + title if is_subject else None


def expand_shorthands(text: str, language: str) -> str:
    """Write each line of a <gallery> as an image link, and keep one of each term's variants.

    Variants are written as `-{zh-hans:计算机; zh-hant:電腦}-`.
    """
    if "<" in text:
        text = _GALLERY.sub(lambda gallery: _GALLERY_IMAGE.sub(r"[[File:-\1]]", gallery[0]), text)
    return _CONVERSION.sub(_get_first_variant, text) if language in _VARIANT_LANGUAGES else text


def _get_first_variant(conversion: re.Match[str]) -> str:
    flags, content = conversion[1] or "", conversion[2]
    if flags.strip() in ("H", "T", "-"):  # a rule for the rest of the page, or for its title
        return ""
    before, *variants = _VARIANT.split(content)
    return variants[0].rstrip("; ") if variants and not before else content


def split_parameters(text: str) -> list[list[str]]:
    """Split `|value|key=value` into `[[value], [key, value]]`, outside links and templates.

    This reads mwparserfromhell's tokens, since its tree takes several times as long to build.
    """
    from mwparserfromhell.parser._tokenizer import CTokenizer

    text = "{{_" + text + "}}"
    parameters: list[list[str]] = [[]]
    depth = start = offset = 0
    for token in CTokenizer().tokenize(text, 0, True):
        kind = type(token).__name__
        if depth == 1 and kind.startswith(("TemplateParam", "TemplateClose")):
            parameters[-1].append(text[start:offset])
            parameters += [[]] * (kind == "TemplateParamSeparator")
            start = offset + 1
        depth += _DEPTH_CHANGES.get(kind, 0)
        if not depth:  # at the end, or at the start if the template is invalid
            break
        offset += len(token["text"]) if token else 1 + (kind in _DEPTH_CHANGES)
    return parameters[1:]


def parse_parameters(text: str) -> dict[str, str]:
    """Return the values in `text` by key. Positional keys count from 1."""
    positions = map(str, count(1))
    return {
        decode_text(key[0]).strip() if key else next(positions): value
        for *key, value in split_parameters(text)
    }


def get_positional_keys(values: dict[str, str]) -> list[str]:
    """Return the keys of the positional parameters that are not blank."""
    return [key for key, value in values.items() if key.isdecimal() and not _is_blank(value)]


def guess_rule(name: str, values: dict[str, str], starts_sentence: bool) -> str:
    """Guess the rule for an unknown template that occurs in the position of a word.

    A single value is usually only styled, a language code is followed by text in that language, and
    a few plain words form a name. Citations, boxes and data have numbers or named parameters.
    """
    keys = get_positional_keys(values)
    texts = [decode_text(values[key]).strip() for key in keys]
    if not keys or any(map(FILE_NAME.search, texts)):
        return ""
    if keys == ["1"] and not starts_sentence:
        return "{1}"
    tag = texts[0]
    if keys[:2] == ["1", "2"] and _LANGUAGE_TAG.fullmatch(tag) and get_wikipedia_code(tag):
        return "{2}" if _is_words(values["2"]) else ""
    if len(keys) > 1 and _STYLE_NUMBER.fullmatch(texts[-1]):
        keys.pop()
    if keys == ["1", "2"] and _is_target_and_label(*texts[:2]):
        keys.pop(0)
    is_name = len(keys) <= _MAX_NAME_PARTS and all(_is_words(values[key]) for key in keys)
    # A name too long to type within a sentence is that of a template which looks up data.
    if is_name and name.count(" ") < _MAX_NAME_WORDS and all(key.isdecimal() for key in values):
        return " ".join(f"{{{key}}}" for key in keys)
    return ""


def is_mid_sentence(text: str, position: int) -> bool:
    """Whether a lower-case word follows `position` in the simplified wikitext `text`."""
    following = _NEXT_LETTER.match(text, position)
    return bool(following and following[1].islower())


def _is_target_and_label(target: str, label: str) -> bool:
    """Whether `label` repeats `target`, as a link's does: inflected, or without its qualifier."""
    name = strip_qualifier(target).lower()
    return len(name) > _MAX_INITIAL_LENGTH and label.lower().startswith(name)


def _is_words(value: str) -> bool:
    return not _NON_WORD.search(decode_text(value))


def render_template(rule: str, values: dict[str, str]) -> str:
    """Return the wikitext that `rule` renders, and remove the values that it uses from `values`."""

    def fill_field(field: re.Match[str]) -> str:
        separator = "" if field[1] == "joined" else " "
        return separator.join(map(values.pop, _select_keys(field[1], values)))

    return _FIELD.sub(fill_field, rule)


def _select_keys(field: str, values: dict[str, str]) -> list[str]:
    if field not in ("all", "joined", "last", "measure"):
        return [key for key in field.split("|") if not _is_blank(values.get(key, ""))][:1]
    keys = get_positional_keys(values)
    if field == "measure":  # the amounts and their unit, but not the units to convert them to
        units = (i for i, key in enumerate(keys) if not _AMOUNT.fullmatch(decode_text(values[key])))
        return keys[: next(units, len(keys)) + 1]
    return keys[-1:] if field == "last" else keys


def _is_blank(value: str) -> bool:
    return "[" not in value and "{" not in value and not decode_text(value).strip()
