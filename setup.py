"""What pyproject.toml cannot express: the kernels, and two directories installed under kgembed."""

import os
import subprocess
import sys

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# pip runs this file before it resolves h5py, whose build would fail only after minutes.
# `-I` ignores pip's build isolation, so the import uses the target environment.
if (
    sys.version_info >= (3, 15)
    and os.environ.get("KGEMBED_SKIP_PYTHON_CHECK") != "1"
    and subprocess.run([sys.executable, "-I", "-c", "import h5py"], capture_output=True).returncode
):
    sys.exit(
        "kgembed needs Python 3.14, because h5py has no wheel for later versions. Run:\n"
        "    python3.14 -m venv .venv && source .venv/bin/activate\n"
        "To get it: `uv python install 3.14`, `pyenv install 3.14` or python.org/downloads.\n"
        "To keep this Python, install h5py first or set KGEMBED_SKIP_PYTHON_CHECK=1."
    )

HAS_BOUNDS_CHECKS = os.environ.get("KGEMBED_BOUNDS_CHECKS") == "1"
# A build with bounds checks only runs tests, so it should compile quickly.
OPTIMISATION = "-O0" if HAS_BOUNDS_CHECKS else "-O3"
FLAGS = ["/O2"] if sys.platform == "win32" else [OPTIMISATION, "-g0", "-fno-trapping-math"]

KERNELS = Extension("*", ["kgembed/**/*.pyx"], ["kgembed/training"], extra_compile_args=FLAGS)
CORE_COUNT = os.process_cpu_count()
# Cython's memoryview code is most of each kernel's C source, so it is compiled only once.
SHARED_MODULE = "kgembed.core._cython_runtime"

if __name__ == "__main__":  # cythonize's worker processes import this file
    setup(
        packages=[*find_packages(include=["kgembed*"]), "kgembed.cli", "kgembed.resources"],
        package_dir={"kgembed.cli": "cli", "kgembed.resources": "resources"},
        package_data={"": ["py.typed", "*.pyi"], "kgembed.resources": ["*.*", "*/*.*"]},
        include_package_data=False,
        options={"build_ext": {"parallel": CORE_COUNT}},
        ext_modules=cythonize(
            [Extension(SHARED_MODULE, [], extra_compile_args=FLAGS), KERNELS],
            build_dir="build/checked" if HAS_BOUNDS_CHECKS else "build",
            nthreads=CORE_COUNT,
            shared_utility_qualified_name=SHARED_MODULE,
            compiler_directives={
                "language_level": 3,
                "boundscheck": HAS_BOUNDS_CHECKS,
                "initializedcheck": HAS_BOUNDS_CHECKS,
                "wraparound": False,
                "cdivision": True,
                "show_performance_hints": not HAS_BOUNDS_CHECKS,
            },
        ),
    )
