"""Follows the README in fresh environments outside the clone. `make test-install` runs it.

python scripts/check_install.py SPACE SOURCE...

Run it with Python 3.14, which the new environments inherit.
SPACE is the demo's space, and each SOURCE a wheel, an sdist or a `git+` URL.
"""

import re
import shlex
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

LIMIT_MB = 160
README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
INSTALL_SECTION = README.partition("## Install and try")[2].partition("\n## ")[0]


def get_readme_command(prefix: str, source: str) -> list[str]:
    """Get the README's command that starts with `prefix`, with `source` replacing the clone."""
    (line,) = (line for line in INSTALL_SECTION.splitlines() if line.startswith(prefix))
    return [source if word == "." else word for word in shlex.split(line, comments=True)]


def measure_megabytes(directory: Path) -> float:
    return sum(path.lstat().st_size for path in directory.rglob("*") if not path.is_dir()) / 1e6


def check_install(source: str, space: Path, directory: Path) -> None:
    environment = directory / "venv"
    venv.create(environment, with_pip=True)
    bin_directory = Path(sysconfig.get_path("scripts", "venv", {"base": str(environment)}))

    def run_program(program: str, *arguments: str, expected_status: int = 0) -> str:
        result = subprocess.run(
            [bin_directory / program, *arguments],
            cwd=directory,
            capture_output=True,
            encoding="utf-8",
        )
        if result.returncode != expected_status:
            sys.exit(f"{source}: {program} {shlex.join(arguments)}\n{result.stdout}{result.stderr}")
        return result.stdout if expected_status == 0 else result.stderr

    empty_size = measure_megabytes(environment)
    run_program(*get_readme_command("pip install --no-deps", source))
    size = measure_megabytes(environment) - empty_size
    print(
        f"{source}: the light install adds {size:.1f} MB to the {empty_size:.1f} MB of a new venv"
    )
    if size > LIMIT_MB:
        sys.exit(f"that is over the limit of {LIMIT_MB} MB")

    snippets = re.findall(r"```python\n(.*?)```", INSTALL_SECTION, re.DOTALL)
    (build_code,) = (code for code in snippets if "kgembed.expand" in code)
    (query_code,) = (code for code in snippets if "kgembed.load" in code)
    (directory / "demo.h5").write_bytes(space.read_bytes())
    run_program("python", "-c", query_code)
    query = ("kgembed", "translate", "demo.h5", "de:Hunden", "--to", "en")
    light_output = run_program(*query)
    error_message = run_program(
        "kgembed", "expand", "--init", "a.bin", "--dump", "b.xml", expected_status=1
    )
    print(error_message, end="")

    run_program(*get_readme_command("pip install .", source), "--no-compile")  # only to save time
    run_program("pip", "check")
    if run_program(*query) != light_output:
        sys.exit(f"{source}: the light and the full install give different output")
    (directory / "demo.h5").unlink()
    run_program("python", "-c", build_code)
    run_program("python", "-c", query_code)
    print(f"{source}: the full install builds the sample and queries it")


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        with TemporaryDirectory() as temporary:
            source = argument if argument.startswith("git+") else str(Path(argument).resolve())
            check_install(source, Path(sys.argv[1]), Path(temporary))
