"""Fails unless the installed arena has compiled every module that has a .pxd in the given checkout."""

import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

checkout = Path(sys.argv[1])
sources = [path for path in checkout.glob("arena/**/*.py") if path.with_suffix(".pxd").exists()]
names = [".".join(path.relative_to(checkout).with_suffix("").parts) for path in sources]
plain = [name for name in names if not import_module(name).__file__.endswith(EXTENSION_SUFFIXES[0])]
if plain or not names:
    sys.exit(f"Not compiled: {', '.join(plain) or 'anything'}")
print(f"All {len(names)} modules are compiled.")
