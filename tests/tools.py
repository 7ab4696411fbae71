"""Tests that need a program which a fresh machine may lack, or more time than CI has."""

import os
import shutil

import pytest

from arena.entrants.starters import starters_for
from arena.game.finding import find_game

STARTERS = starters_for(find_game())

_TOOLS_FOR = {
    ".rs": ["rustc", "cc"],
    ".go": ["go"],
    ".toml": ["cargo"],
    ".jar": ["java"],
    ".c": ["cc"],
    ".cpp": ["c++"],
    ".js": ["node"],
    ".mjs": ["node"],
    ".java": ["javac", "java"],
}


def need(*tools):
    """Skip the test if a tool is missing, except in CI, where that is a failure."""
    for tool in tools:
        if not shutil.which(tool):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs `{tool}`, which is not installed")


def chromium():
    """Its path. The headless shell is the same engine without the windows, and opens a page three times as quickly."""
    name = "chromium-headless-shell" if shutil.which("chromium-headless-shell") else "chromium"
    need(name)
    return shutil.which(name)


def need_tools_for(*files):
    for file in files:
        need(*_TOOLS_FOR.get(os.path.splitext(file)[1], ()))  # noqa: PTH122 - they are names as often as paths


def slow(*cases):
    """More cases of a kind that CI tries already, for `make test-slow`."""
    return [pytest.param(*(case if type(case) is tuple else [case]), marks=pytest.mark.slow) for case in cases]
