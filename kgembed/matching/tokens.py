"""Tokenizes a name into words, numbers, quantities and symbols, each in a canonical spelling."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from kgembed.io.streams import read_resource
from kgembed.language.key_normalisation import normalise_key
from kgembed.language.normalise import fold_case, normalise_spelling
from kgembed.language.tokenizers import Tokenizer

type Tokens = tuple[str, ...]

MAX_ACRONYM_LENGTH = 7  # a longer upper-case word is an ordinary word
GREEK_LETTERS = {c: unicodedata.name(c).split()[-1].lower() for c in "αβγδεζηθικμνξπρστφχψω"}
GREEK_LETTERS["λ"] = "lambda"  # Unicode spells it `lamda`
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (value // 10) + _ONES[value % 10]: str(value) for value in range(1, 40)}
AMBIGUOUS_NUMERALS = {"v": _ROMAN.pop("v"), "x": _ROMAN.pop("x"), "5": "v", "10": "x"}  # or letters

_TABLES = read_resource("matching.toml")
_UNITS = {
    spelling: (factor, base)
    for base, multiples in _TABLES["units"].items()
    for spellings, factor in multiples.items()
    for spelling in spellings.split()
}
_SYMBOLS = "<>≤≥±%$€£¥₹\u2600-\u27bf\U0001f300-\U0001faff"
_LETTER = rf"[^\s\d!-@\[-`{{-~{_SYMBOLS}]"  # unlike `\w`, this includes combining marks
_NUMBER = r"(?:\d\d? )?[1-9]\d?/[1-9]\d?(?![\d/])|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_UNIT = rf"(?i:{'|'.join(_UNITS)}|(?:{'|'.join(unit for unit in _UNITS if unit[1:])})s)(?!\w)"
_SEGMENT = re.compile(
    rf"""\b[Nn][Oo](?:\.[ ]?|[ ])(?=\d)  # `no. 8`, which is skipped, as it negates nothing
    | ({_LETTER}+(?:['.]{_LETTER}+)*
    | (?<![^\W\dxX])(?:{_NUMBER.replace(" ", "[ ]")})(?:[ -]?{_UNIT}|(?:st|nd|rd|th)\b)?
    | \d+(?:\.\d+)*  # inside a code, which has no unit
    | [(){_SYMBOLS}]
    | (?<![^\s(=:<>])-(?=\.?\d)
    | (?<=[\w+])[+\#](?!\w)
    | (?:(?<=[A-Z\d])|(?<=\b\w))-(?![^\s,;/)]) | (?<=\w)-$)  # `O-`, but not `pre- and post-war`""",
    re.VERBOSE,
)
_QUANTITY = re.compile(rf"({_NUMBER})[ -]?(.*)")
_FRACTION, _COMPATIBILITY_FORMS = re.compile("[¼-¾⅐-⅞]"), re.compile("[µ²³¹¼-¾⁰-₉℃℉⅐-ⅿ㎀-㏟]")
_REPLACEMENTS = str.maketrans("−–‐⁄’[]", "---/'()")
_LONE_GREEK_LETTER = re.compile(f"(?<![Ͱ-Ͽ])[{''.join(GREEK_LETTERS)}](?![Ͱ-Ͽ])")
_SUBTYPE = re.compile(r"([IVX]{2,})([A-Za-z])|(I)([a-eg-mo-ru-z])")  # `IIb` or `Ia`, not `In`


class NameTokenizer:
    """Tokens are case-folded, except acronyms. `(` and `)` are tokens too."""

    def __init__(self, language: str, tokenizer: Tokenizer) -> None:
        self._language, self._tokenizer = language, tokenizer
        values = _TABLES["values"].get(language, {}).items()
        self._values = _ROMAN | {word: value for value, words in values for word in words.split()}
        separator = "," if language in _TABLES["decimal_point"] else "."
        self._thousands = re.compile(rf"[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})+(?:[.,]\d+)?")
        self._split_segment = lru_cache(1 << 17)(self._parse_segment)

    def tokenize(self, text: str) -> Tokens:
        """Return the tokens of `text`: `("IL", "1", "beta", "0.5mg")` for `IL-1β .50 mg`."""
        if not text.isascii():
            text = text.encode(errors="replace").decode()  # a lone surrogate matches nothing
            text = _FRACTION.sub(r" \g<0>", normalise_spelling(text, self._language))  # `1½`
            text = _COMPATIBILITY_FORMS.sub(lambda c: unicodedata.normalize("NFKC", c[0]), text)
        text = text.translate(_REPLACEMENTS).replace("<=", "≤").replace(">=", "≥")
        tokens = tuple(chain.from_iterable(map(self._split_segment, _SEGMENT.findall(text))))
        if text.isupper() and sum(len(token) > 1 and token.isalpha() for token in tokens) > 1:
            return tuple(token.lower() if token.isalpha() else token for token in tokens)
        # A name of punctuation alone can still equal another.
        return tokens if set(tokens) - {"(", ")"} else tuple(f"_{part}" for part in text.split())

    def _parse_segment(self, segment: str) -> Tokens:
        if quantity := _QUANTITY.fullmatch(segment):
            return self._parse_quantity(*quantity.groups())
        if len(segment) <= 1 and not segment.isalpha():
            return (segment,) if re.match(f"[-+#(){_SYMBOLS}]", segment) else ()
        if self._language != "el":
            segment = _LONE_GREEK_LETTER.sub(lambda c: f" {GREEK_LETTERS[c[0]]} ", segment)
        is_dotted = set(segment[1::2]) == {"."}  # `U.S.A`
        tokens = []
        for word in self._tokenizer.tokenize(segment.replace(".", "" if is_dotted else " ")):
            subtype = _SUBTYPE.fullmatch(word) if word.lower() not in _ROMAN else None
            for part in filter(None, subtype.groups()) if subtype else [word]:
                folded = fold_case(part, self._language)
                is_acronym = 2 * sum(map(str.isupper, part)) > max(len(part), 2)
                if folded in self._values and (part != "i" or self._language == "en"):
                    tokens.append(self._values[folded])
                elif is_acronym and len(part) <= MAX_ACRONYM_LENGTH and folded.isascii():
                    tokens.append(folded.upper())
                elif folded:
                    tokens.append(folded)
        return tuple(tokens)

    def _parse_quantity(self, number: str, unit: str) -> Tokens:
        """Return `2` for `02` and `2.0`, and `1.5kg` for `1 1/2 KG`."""
        number = re.sub(r"\d", lambda digit: str(int(digit[0])), number)
        spellings = (unit, unit.lower(), unit.lower().removesuffix("s"))
        unit = next((spelling for spelling in spellings if spelling in _UNITS), "")
        if "/" in number:
            *whole, numerator, denominator = map(int, re.split("[ /]", number))
            # Only fractions of measures have a value: `24/7` and `6/8` are codes.
            if numerator > denominator or numerator % 2 == 0 or 64 % denominator:
                return (*map(str, whole), f"{numerator}/{denominator}{unit}")
            number = str(sum(whole) + numerator / denominator)
        elif self._thousands.fullmatch(number):
            number = number.replace(number.lstrip("0123456789")[0], "")
        integer, _, fraction = number.replace(",", ".").partition(".")
        fraction = fraction if "." in fraction else fraction.rstrip("0")  # the version `1.2.0`
        return (f"{integer.lstrip('0') or 0}.{fraction}".rstrip(".") + unit,)


@lru_cache(1 << 16)
def normalise_token(token: str) -> str:
    """Return a key that equal tokens share: `cafe` for `café`, and `1000g` for `1kg`."""
    number = strip_unit(token)
    if (unit := token[len(number) :]) in _UNITS and re.fullmatch(r"\d+(\.\d+)?", number):
        factor, base = _UNITS[unit]
        return f"{float(number) * factor:.12g}{base}"
    return normalise_key(token).strip() or token


def strip_unit(token: str) -> str:
    """Return the number of a quantity, and any other `token` unchanged."""
    return re.sub(r"\D+$", "", token) if token[0].isdigit() else token
