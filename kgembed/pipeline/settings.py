"""A build's sources and settings. The command-line options have the same names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Annotated, Literal, TypedDict

from kgembed.core.errors import InputError
from kgembed.corpus.text_corpus import ReadSettings
from kgembed.io.streams import StrPath, read_resource
from kgembed.training.text_model import TextSettings

ROLES: dict[str, tuple[str, list[int]]] = read_resource("source_roles.toml")


class BuildOptions(TypedDict, total=False):
    """The keywords of `expand` and `train`, for editors. The dataclasses have their defaults."""

    dumps: Sequence[StrPath | tuple[str, StrPath]]
    texts: Sequence[tuple[str, StrPath]]
    wordnet: Sequence[StrPath]
    wikidata: Sequence[StrPath]
    rdf: Sequence[StrPath | tuple[str, StrPath]]
    conceptnet: Sequence[StrPath]
    dictionaries: Sequence[tuple[str, str, StrPath]]
    termbases: Sequence[tuple[str, str, StrPath]]
    parallel: Sequence[tuple[str, str, StrPath]]
    lexicons: Sequence[tuple[str, StrPath]]
    antonyms: Sequence[tuple[str, StrPath]]
    relations: Sequence[StrPath]
    recipe: StrPath
    force: bool
    left_out: StrPath
    languages: Sequence[str]
    wikidata_articles_only: bool
    categories: bool
    float16: bool
    threads: int
    scheduler: str
    min_count: int
    min_entity_count: int
    min_paragraph_words: int
    tokenizer: Literal["icu", "simple", "jieba", "mecab"]
    lowercase: bool
    link_graph: bool
    link_mentions: bool
    min_link_probability: float
    min_prior_probability: float
    max_mention_length: int
    seed: int
    epochs: int
    window: int
    negative: int
    sample: float
    rate: float
    final_rate: float
    word_power: float
    entity_power: float
    relation_loss: Literal["bounded", "linear"]
    relation_weights: Mapping[str, float]


class ExpandOptions(BuildOptions, total=False):
    init_lang: str
    init_rows: int
    freeze: bool


class TrainOptions(BuildOptions, total=False):
    dim: int


@dataclass(frozen=True)
class Settings:
    """A field that is None is derived from the input. A number is annotated with its range."""

    init_lang: str | None = None
    init_rows: Annotated[int | None, 1, 2**31] = None
    freeze: bool = False
    dim: Annotated[int, 2, 4096] = 300
    epochs: Annotated[int | None, 1, 10_000] = None
    window: Annotated[int, 1, 50] = TextSettings.window
    negative: Annotated[int, 1, 64] = TextSettings.negative
    sample: Annotated[float, 0.0, 1.0] = TextSettings.sample
    rate: Annotated[float, 1e-6, 1.0] = TextSettings.rate
    final_rate: Annotated[float, 0.0, 1.0] = TextSettings.final_rate
    word_power: Annotated[float, 0.0, 2.0] = TextSettings.word_power
    entity_power: Annotated[float, 0.0, 2.0] = TextSettings.entity_power
    wikidata_articles_only: bool = False
    categories: bool = False
    float16: bool = False
    relation_loss: Literal["bounded", "linear"] = "bounded"
    relation_weights: Mapping[str, float] = field(default_factory=dict)
    seed: Annotated[int, 0, 2**62] = 0

    def __post_init__(self) -> None:
        hints = Settings.__annotations__.items()
        ranges = {name: h.__metadata__ for name, h in hints if hasattr(h, "__metadata__")}
        for name, (minimum, maximum) in ranges.items():
            value, number_type = getattr(self, name), Integral if type(minimum) is int else Real
            is_valid = issubclass(type(value), number_type) and minimum <= value <= maximum
            if value is not None and not is_valid:
                noun = "whole number" if number_type is Integral else "number"
                raise InputError(f"{name} is {value!r}; give a {noun} from {minimum} to {maximum}")
        if self.relation_loss not in ("bounded", "linear"):
            raise InputError(f"relation_loss is {self.relation_loss!r}; give bounded or linear")
        if self.freeze and self.relation_loss == "linear":
            raise InputError("the linear loss moves the pretrained rows; drop it or --freeze")
        if self.freeze and self.float16:
            raise InputError("--float16 would round the rows that --freeze keeps exact; drop one")
        for name, weight in self.relation_weights.items():
            if not abs(weight) <= 1000:  # or NaN
                raise InputError(f"the weight of {name} is {weight}; give one from -1000 to 1000")

    def choose_epoch_count(self, token_count: int, is_foreign: bool) -> int:
        """Return `epochs` if set, else 5 to 50 by `token_count`; more for a text to be aligned."""
        target_tokens = 130e6 if is_foreign else 25e6
        return self.epochs or min(max(5, round(target_tokens / max(token_count, 1))), 50)


SETTING_NAMES = {entry.name for cls in (Settings, ReadSettings) for entry in fields(cls)}
