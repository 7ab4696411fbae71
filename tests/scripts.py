"""Small bots, written where a test wants them."""

import io
import json
import tarfile
import textwrap
import zipfile
from pathlib import Path

_RAW = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{{"ready":true}}')
    if message["type"] == "turn":
        view, legal = message["view"], message["legal"]
        reply = legal[0]
{}
        print(json.dumps(reply))
"""


def script(on_turn="pass"):
    """A standard-library bot. `on_turn` may read `view` and `legal`, and set `reply`."""
    return _RAW.format(textwrap.indent(on_turn, 8 * " "))


def write(path, text=None):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script() if text is None else text, encoding="utf-8")
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return Path(path)


def write_tar(path, members):
    with tarfile.open(path, "w:xz" if str(path).endswith("xz") else "w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return Path(path)


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def notebook(*cells):
    """A cell that starts with # is text."""
    kinds = [{"cell_type": "markdown" if cell.startswith("#") else "code", "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": kinds})
