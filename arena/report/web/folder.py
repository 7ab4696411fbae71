"""Writing a report into a folder that may also hold an earlier report, and files that are not ours."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from arena.errors import InputError

MANIFEST = ".arena-report"
_HEADER = "# The files that `arena report` wrote here, and may replace or remove."
_OWN_NAME = re.compile(r"(?:(?:assets|bots|charts|replays)/)?[a-z0-9][a-z0-9-]*\.(?:html|css|js|svg)")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` by their relative paths, and remove those of the earlier report that are no longer wanted."""
    try:
        earlier = _read_manifest(folder)
        _refuse_foreign(folder, files, earlier)
        folder.mkdir(parents=True, exist_ok=True)
        _write_manifest(folder, earlier | files.keys())  # first, so that an interrupted report can be written again
        for name in earlier:
            (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        _write_manifest(folder, files)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write the report to {error.filename}: {error.strerror}") from None


def _read_manifest(folder: Path) -> set[str]:
    path = folder / MANIFEST
    if not path.exists() and not path.is_symlink():
        return set()
    header, *names = [""] if path.is_symlink() else path.read_text(errors="replace").splitlines() or [""]
    if header != _HEADER or not all(map(_OWN_NAME.fullmatch, names)):
        raise InputError(f"{path} is not a report's list of files: choose another folder with --out")
    return set(names)


def _refuse_foreign(folder: Path, wanted: Iterable[str], earlier: set[str]) -> None:
    new = [folder / name for name in wanted if name not in earlier]
    subfolders = {(folder / name).parent for name in (*wanted, *earlier)} - {folder}
    foreign = [path for path in new if path.is_symlink() or path.exists()]
    foreign += [path for path in subfolders if path.is_symlink() or path.is_file()]
    if foreign:
        raise InputError(
            f"{min(foreign)} is in the way and is not part of an earlier report: "
            "move it, or choose another folder with --out"
        )


def _write_manifest(folder: Path, names: Iterable[str]) -> None:
    (folder / MANIFEST).write_text("\n".join([_HEADER, *sorted(names), ""]))
