"""Reading the YAML that people write: every value stays as typed, and every error names its line.

`yaml.safe_load` would read `no` as false and `1.10` as 1.1, and drop a repeated key.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

import yaml

from arena.errors import InputError
from arena.text import one_line, suggestion
from arena.units import show_size

MAX_SIZE = 512 << 10
MAX_DEPTH = 10
MAX_ITEMS = 1000

T = TypeVar("T")


class _Composer(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested more than {MAX_DEPTH} deep", problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class Value:
    """A value in a file, which knows where it stands."""

    def __init__(self, node: yaml.Node, file: str, key: str = "") -> None:
        self._node = node
        self._file = file
        self._key = key

    @property
    def is_mapping(self) -> bool:
        return isinstance(self._node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self._node, yaml.SequenceNode)

    @property
    def place(self) -> str:
        return f"{self._file}, line {self._node.start_mark.line + 1}" + (f", {self._key}" if self._key else "")

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {self._slip() or problem}")

    def _slip(self) -> str | None:
        """A `key:value` that begins a line, or stands for a key, has been read as one text."""
        mark = self._node.start_mark
        before = (mark.buffer or "")[mark.index - mark.column : mark.index].strip(" -")
        is_text = isinstance(self._node, yaml.ScalarNode)
        return _space_advice(self._node.value) if is_text and (not before or before[-1] in "{,") else None

    def text(self) -> str:
        if not isinstance(self._node, yaml.ScalarNode):
            raise self.error(f"expected one value, not a {'list' if self.is_list else 'mapping'}")
        if not self._node.value.strip():
            raise self.error("the value is missing")
        return str(self._node.value).strip()

    def parsed(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text())
        except ValueError as error:
            raise self.error(one_line(str(error))) from None

    def items(self, most: int = MAX_ITEMS) -> list[Value]:
        if not self.is_list:
            raise self.error("expected a list: one `- item` on each line, or [a, b]")
        if len(self._node.value) > most:
            raise self.error(f"this list may hold at most {most:,} items")
        return [Value(node, self._file, self._key) for node in self._node.value]

    def fields(self, valid: Collection[str]) -> dict[str, Value]:
        if not self.is_mapping:
            raise self.error(f"expected `key: value` pairs, with a space after the colon; keys are {', '.join(valid)}")
        fields: dict[str, Value] = {}
        for key_node, node in self._node.value:
            key = Value(key_node, self._file, self._key)
            name = key.text()
            if name not in valid:
                raise key.error(f"unknown key '{one_line(name, 60)}'; {suggestion(name, valid)}")
            if name in fields:
                raise key.error(f"the key '{name}' is repeated")
            fields[name] = Value(node, self._file, f"{self._key}.{name}" if self._key else name)
        return fields


def read_yaml(path: Path, shown_as: str, max_size: int = MAX_SIZE) -> Value:
    try:
        with path.open("rb") as file:
            content = file.read(max_size + 1)
    except OSError as error:
        raise InputError(f"cannot read {shown_as}: {error.strerror}") from None
    if len(content) > max_size:
        raise InputError(f"{shown_as} is larger than the limit of {show_size(max_size)}")
    try:
        node = yaml.compose(content, _Composer)
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{shown_as}, {_missing_space(content, error) or _explain(error)}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{shown_as} is not UTF-8 text (at byte {error.position}): save it as UTF-8") from None
    if node is None:
        raise InputError(f"{shown_as} is empty")
    return Value(node, shown_as)


def value_of(data: object, shown_as: str) -> Value:
    """A program's lists and dictionaries, to be read as a file's would be."""
    node = yaml.compose(json.dumps(data, default=str, ensure_ascii=False), _Composer)
    assert node
    return Value(node, shown_as)


def _missing_space(content: bytes, error: yaml.MarkedYAMLError) -> str | None:
    """YAML takes `key:value` for the start of a text, and so finds fault only with a later line."""
    lines = content.decode(json.detect_encoding(content), errors="replace").splitlines()
    last = error.problem_mark.line if error.problem_mark else 0
    for number, line in enumerate(lines[: last + 1], 1):
        if problem := _space_advice(line.strip().removeprefix("- ")):
            return f"line {number}: {problem}"
    return None


def _space_advice(text: str) -> str | None:
    found = re.match(r"([a-z_]{2,40}):(?![\s/\\]|$)(.*)", text)
    return found and f"a space is missing after the colon: write `{found[1]}: {one_line(found[2], 40)}`"


def _explain(error: yaml.MarkedYAMLError) -> str:
    problem = " ".join(filter(None, (error.context, error.problem)))
    if "'\\t'" in problem:
        problem = "YAML does not allow a tab here: use spaces"
    elif error.problem_mark and "\xa0" in (error.problem_mark.buffer or ""):
        problem += "; the file has no-break spaces, as pasted text often does: retype them as plain ones"
    elif "'`'" in problem:
        problem = "YAML does not allow ` here: if the text was pasted from Markdown, remove the ``` lines"
    elif "alias" in problem:
        problem += "; put a pattern that starts with * in quotes"
    elif "escape" in problem:
        problem += "; write paths with / or in single quotes"
    lines = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
    return f"line {' to '.join(map(str, lines))}: {one_line(problem)}"
