#!/bin/sh
# Usage: find_python.sh VERSION [CANDIDATE]. Prints the path of a Python VERSION interpreter.
# Each candidate is executed, because a pyenv shim can exist for a version that it cannot run.
version=$1
probe="import ensurepip, sys
if '%d.%d' % sys.version_info[:2] != '$version': sys.exit(1)
print(sys.executable)"

for candidate in "$2" "python$version" python3 python \
    "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version"*/bin/python3 \
    "$(uv python find "$version" 2>/dev/null)" \
    "/usr/local/bin/python$version" "/usr/bin/python$version"; do
    "$candidate" -c "$probe" 2>/dev/null && exit 0
done

cat >&2 <<END
kgembed needs Python $version with the venv module, and none was found. Install it with one of
    uv python install $version
    pyenv install $version
or from https://www.python.org/downloads/, and run make again.
To select an interpreter that is not on PATH: make PYTHON=/path/to/python$version
END
exit 1
