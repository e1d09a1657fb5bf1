"""Records a build's sources and settings, and reads such a record back from a TOML recipe."""

import glob
import hashlib
import logging
import tomllib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from kgembed.core.errors import InputError
from kgembed.corpus.text_corpus import ReadSettings
from kgembed.io.streams import read_lines
from kgembed.pipeline.plan import Source
from kgembed.pipeline.provenance import Build
from kgembed.pipeline.settings import ROLES, SETTING_NAMES, Settings

log = logging.getLogger(__name__)

_SEARCH_DEPTH = 3  # levels of subdirectories in which a bare file name is sought
_REMEDY = "correct it, or start again from `kgembed info --recipe`"


class _RecordedSource(msgspec.Struct, forbid_unknown_fields=True):
    role: str
    path: str
    languages: list[str] = []
    sha256: str = ""


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    """A build as an entry of the attribute `builds` records it."""

    sources: list[_RecordedSource]
    settings: dict[str, Any] = {}
    version: str = ""
    earlier_builds: list[Any] = []  # for information only

    def report_changes(self, build: Build) -> None:
        """Warn of what keeps `build` from reproducing the build: another version, or new data."""
        if self.version not in ("", current := version("kgembed")):
            log.warning(f"The recipe is from version {self.version}; {current} gives other vectors")
        found = {source.path: source for source in build.plan.sources}
        for entry in self.sources:
            digest = _get_digest(found[Path(entry.path)], build)
            if entry.sha256 not in ("", digest):
                log.warning(f"{entry.path}: differs from the recipe; its SHA-256 is now {digest}")


def record_build(build: Build) -> dict[str, Any]:
    """Return the version, settings and sources of `build`, without any directory."""
    settings = vars(build.plan.reading) | vars(build.plan.settings)
    settings |= {"init_lang": None, "dim": None} if build.plan.init else {}
    sources = [
        {
            "role": source.role,
            "languages": list(source.languages),
            "path": source.path.absolute().name or source.path.resolve().name,
            "sha256": _get_digest(source, build),
        }
        for source in build.plan.sources
    ]
    settings = {name: value for name, value in settings.items() if value is not None}
    return {"version": version("kgembed"), "settings": settings, "sources": sources}


def _get_digest(source: Source, build: Build) -> str:
    """Return the SHA-256 of a source's one file, or else that of its files' digests."""
    digests = "".join(build.fingerprints.get_digests(source.files))
    return digests if len(source.files) == 1 else hashlib.sha256(digests.encode()).hexdigest()


def read_recipe(path: Path) -> Recipe:
    """Read and validate the recipe at `path`, and make its sources' paths absolute."""
    text = "\n".join(line for _, line in read_lines(path))
    try:
        recipe = msgspec.convert(tomllib.loads(text), Recipe)
        if unknown := sorted(recipe.settings.keys() - SETTING_NAMES):
            raise ValueError(f"[settings] has the unknown key `{unknown[0]}`")
        for cls in (Settings, ReadSettings):
            msgspec.convert(recipe.settings, cls)
    except ValueError as error:
        raise InputError(f"{path}: {error}; {_REMEDY}") from error
    for number, source in enumerate(recipe.sources, 1):
        location = f"{path}, source {number}"
        if source.role not in ROLES:
            raise InputError(f"{location}: role is {source.role!r}; give one of {', '.join(ROLES)}")
        if len(source.languages) not in (counts := ROLES[source.role][1]):
            raise InputError(
                f"{location}: languages is {source.languages}; "
                f"give {' or '.join(map(str, counts))} for the role {source.role}"
            )
        if not (found := _find_source(path.absolute().parent, source.path)):
            raise InputError(
                f"{location}: {source.path} is not in or below the recipe's directory; "
                "move the recipe above its sources, or write their paths into it"
            )
        source.path = str(found)
    return recipe


def _find_source(directory: Path, name: str) -> Path | None:
    if (directory / name).exists():
        return directory / name
    depths = range(1, _SEARCH_DEPTH + 1) if Path(name).name == name != "" else ()
    patterns = ("*/" * depth + glob.escape(name) for depth in depths)
    return next((match for pattern in patterns for match in sorted(directory.glob(pattern))), None)
