"""Adds the Human Disease Ontology to a frozen space; measures regressions, duplicates and gains."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import kgembed
from benchmarks.measure import KGEMBED, print_table, run_command
from kgembed import Space
from kgembed.core.arrays import iter_blocks, normalise_rows
from kgembed.sources.lexicons import read_dictionary
from kgembed.sources.rdf import read_rdf
from kgembed.sources.records import ALIAS, NAME, SENSE, Fact

DUPLICATE_COSINE, MIN_KNOWN_COSINE, MAX_COSINE_DROP = 0.99, 0.5, 0.1


def report_known_pairs(before: Space, after: Space, ontology: Path, dictionary: Path) -> None:
    """Print how far the cosines of known translations of the ontology's names drop."""
    facts = [record for record in read_rdf(ontology) if isinstance(record, Fact)]
    names = {fact.object for fact in facts if fact.relation in (NAME, ALIAS, SENSE)}
    folded = {name.lower() for name in names}
    pairs = {
        (record.object, record.subject)
        for record in read_dictionary(dictionary, "de", "en")
        if isinstance(record, Fact) and record.object.lower() in folded
    }
    known = sorted(pair for pair in pairs if all(key in before for key in pair))
    known = [pair for pair in known if before.similarity(*pair) >= MIN_KNOWN_COSINE]
    drops = np.array([before.similarity(*pair) - after.similarity(*pair) for pair in known])
    row = len(known), int((drops > MAX_COSINE_DROP).sum()), float(drops.max())
    print_table("Known pairs", ("pairs", f"fall by over {MAX_COSINE_DROP}", "greatest fall"), [row])


def measure_duplicates(space: Space, prefix: str = "DOID:") -> tuple[int, float]:
    """Return the class count, and the share of classes with a near-duplicate vector."""
    rows = [row for key, row in zip(*space.select(kind="entity"), strict=True) if prefix in key]
    unit_vectors, duplicate_count = normalise_rows(space.matrix[rows]), 0
    for block in iter_blocks(len(rows), 1024):
        duplicate_count += int(
            ((unit_vectors[block] @ unit_vectors.T > DUPLICATE_COSINE).sum(axis=1) > 1).sum()
        )
    return len(rows), duplicate_count / len(rows)


def main(data: Path, shared_directory: Path, space: Path, output: Path) -> None:
    ontology = shared_directory / "rdf/doid.owl.gz"
    options = "--freeze", "--rdf", ontology, "--threads", 1, "--force", "-o", output
    build = run_command(KGEMBED, "expand", "--init", space, *options)
    before, after = kgembed.load(space), kgembed.load(output)
    print_table(
        "The ontology in a frozen space",
        ("seconds", "MB", "classes", f"share with a twin above {DUPLICATE_COSINE}"),
        [(build.seconds, build.megabytes, *measure_duplicates(after))],
    )
    report_known_pairs(before, after, ontology, data / "dictionaries/de-en.tsv")

    init = data / "vectors/explosion-343k.bin"
    spaces = {"the space": before, "+ ontology, frozen": after, "its init": init}
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name, freeze in (("init + ontology, frozen", True), ("init + ontology", False)):
            path = Path(temporary_directory) / f"{freeze}.h5"
            spaces[name] = kgembed.expand(
                init, rdf=[ontology], freeze=freeze, output=path, threads=1
            )
        sets = sorted((shared_directory / "eval/domain").glob("*SRS*.txt"))
        print_table(
            "Spearman's rho with unknown pairs counted (and the coverage)",
            ("", *(path.stem for path in sets)),
            (
                (
                    name,
                    *(
                        f"{score.score:.3f} ({score.coverage:.0%})"
                        for score in kgembed.evaluate(space, sets)
                    ),
                )
                for name, space in spaces.items()
            ),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.ontology", description=__doc__)
    for name in ("data", "shared_directory", "space"):
        parser.add_argument(name, type=Path)
    with tempfile.TemporaryDirectory() as temporary_directory:
        parser.add_argument(
            "--output", type=Path, default=Path(temporary_directory) / "ontology.h5"
        )
        main(**vars(parser.parse_args()))
