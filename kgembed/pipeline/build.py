"""`expand` and `train`: from files to a space."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Unpack

from threadpoolctl import threadpool_limits

from kgembed.core.errors import BuildError, InputError
from kgembed.corpus.text_corpus import ReadSettings
from kgembed.io.outputs import check_output, publish_file, unwind_on_termination
from kgembed.io.streams import StrPath, require_file
from kgembed.parallel.threads import use_threads
from kgembed.parallel.workers import count_available_cores, start_workers
from kgembed.pipeline.capacity import format_advice
from kgembed.pipeline.plan import Source, make_plan, pop_sources
from kgembed.pipeline.provenance import Build, Fingerprints
from kgembed.pipeline.recipes import Recipe, read_recipe
from kgembed.pipeline.settings import ROLES, SETTING_NAMES, ExpandOptions, Settings, TrainOptions
from kgembed.pipeline.stages import run_stages
from kgembed.pipeline.termbases import warn_of_missing_vectors
from kgembed.pipeline.workspace import open_workspace
from kgembed.space import Space, load
from kgembed.store import is_space

log = logging.getLogger(__name__)


def expand(
    init: StrPath | Sequence[StrPath | tuple[str, StrPath]] = (),
    *,
    output: StrPath = "space.h5",
    **options: Unpack[ExpandOptions],
) -> Space:
    """Put the words, entities and names of the sources into the space of pretrained vectors.

    >>> expand("GoogleNews.bin", dumps=["dewiki.xml.bz2"])
    >>> expand(["glove.txt", "de=cc.de.300.vec"], wordnet=["nltk_data"])

    The first init defines the target space.
    The options are those of `kgembed expand --help`, with `_` for `-`.
    """
    if "dim" in options:
        raise InputError("an expanded space has the dimensions of its init; leave out dim")
    if not init and not options.get("recipe"):
        raise InputError("expand needs an init; give --init or --recipe, or use train")
    return _build(Path(output), init=init, **options)


def train(*, output: StrPath = "space.h5", **options: Unpack[TrainOptions]) -> Space:
    """Learn words and entities from dumps or texts alone, as Wikipedia2Vec does.

    >>> train(dumps=["enwiki.xml.bz2"], dim=300)

    The sources and options are those of `expand`. The first language becomes the default one.
    """
    return _build(Path(output), **options)


def _build(
    output: Path,
    recipe: StrPath | None = None,
    force: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    left_out: StrPath | None = None,
    **options: Any,
) -> Space:
    # Options add sources to those of the recipe, and replace its settings.
    recorded = Recipe([]) if recipe is None else read_recipe(require_file(recipe))
    sources = [Source(entry.role, Path(entry.path), entry.languages) for entry in recorded.sources]
    sources = sorted([*sources, *pop_sources(options)], key=lambda s: list(ROLES).index(s.role))
    plan = make_plan(sources, *_make_settings(recorded.settings, options))
    if threads is not None and threads < 1:
        raise InputError(f"threads is {threads}; give 1 or more")
    # A space may be updated in place.
    protected = plan.files[1:] if plan.init and is_space(plan.init) else plan.files
    check_output(output, force, [*protected, *filter(None, [recipe])])
    report_path = None if left_out is None else check_output(left_out, force, plan.files)
    if report_path and report_path.resolve() == output.resolve():
        raise InputError(f"{report_path}: is also the output; give --left-out another name")

    thread_count = threads or count_available_cores()
    with (
        unwind_on_termination(),
        use_threads(thread_count),
        open_workspace(output, [*plan.files, *filter(None, [report_path])]) as workspace,
        workspace.open_scratch() as scratch,
        start_workers(thread_count, scheduler) as workers,
        threadpool_limits(1),  # BLAS is called from our own threads
        closing(Fingerprints(plan.files, thread_count)) as fingerprints,
    ):
        recorded.report_changes(build := Build(plan, workspace, workers, fingerprints, threads))
        try:
            run_stages(build, scratch / "space.partial", report_path)
        except MemoryError as error:
            raise BuildError(f"memory ran out; {format_advice(plan)}") from error
        # No error, since the space has the SHA-256 of what was read.
        for file in filter(fingerprints.has_changed, plan.files):
            log.warning(f"{file}: changed after it was read; the space holds its earlier contents")
        publish_file(scratch / "space.partial", output, force)
    space = load(output)
    warn_of_missing_vectors(space.stored.read_termbase(), space)
    return space


def _make_settings(
    recorded: dict[str, Any], options: dict[str, Any]
) -> tuple[ReadSettings, Settings]:
    """Split the `recorded` settings, overridden by `options`, between the two dataclasses."""
    weights = {**recorded.get("relation_weights", {}), **options.get("relation_weights", {})}
    options = recorded | options | {"relation_weights": weights}
    if unknown := min(options.keys() - SETTING_NAMES, default=""):
        matches = get_close_matches(unknown, [*SETTING_NAMES, *(k for k, _ in ROLES.values())], 1)
        remedy = f"did you mean {matches[0]!r}?" if matches else "see help(kgembed.expand)"
        raise TypeError(f"unknown option {unknown!r}; {remedy}")
    reading = {f.name: options.pop(f.name) for f in fields(ReadSettings) if f.name in options}
    return ReadSettings(**reading), Settings(**options)
