"""A tournament's results as pandas DataFrames. See docs/analysis.md."""

from arena.results.api import Results

__all__ = ["Results"]
