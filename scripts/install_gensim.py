"""Install gensim 4.4.0 into the current environment on Python 3.14. Needs a C++ compiler.

gensim has no wheel for Python 3.14, and the C files in its sdist come from a Cython that is too
old for it. This script deletes them, so that gensim's build generates them again.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "4.4.0"
PIP = [sys.executable, "-m", "pip", "--quiet"]


def install_gensim(build_directory: Path) -> None:
    download = ["download", "--no-deps", "--no-binary", "gensim", "--dest", build_directory]
    subprocess.run([*PIP, *download, f"gensim=={VERSION}"], check=True)
    source_directory = build_directory / f"gensim-{VERSION}"
    shutil.unpack_archive(f"{source_directory}.tar.gz", build_directory)
    for path in [*source_directory.rglob("*.c"), *source_directory.rglob("*.cpp")]:
        path.unlink()
    # The sdist omits fastss.pyx. `import gensim` needs these two names, but only
    # LevenshteinSimilarityIndex calls them, so that class does not work in this build.
    (source_directory / "gensim/similarities/fastss.pyx").write_text("FastSS = editdist = None\n")
    subprocess.run([*PIP, "install", source_directory], check=True)


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        install_gensim(Path(directory))
