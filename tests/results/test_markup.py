import subprocess
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from stored import store
from tools import need

from arena.results import Results
from arena.scopa import Rules

NAMES = [r"a|b \| *c* _d_", "[x](y) <b>&amp; `z`", r"\input{/none} 50% $#^~", '[1] -- "q" é', "- 1. www.a.it ~~s~~"]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    skills = dict.fromkeys(NAMES, 0.5)
    store(folder, skills, pairs=1, name="# Cup\n\\end{document}", rules=Rules(target=1), faults={NAMES[0]: 0.5})
    return folder


def test_markdown_renders_to_the_names_and_figures_and_nothing_else(arena, odd):
    blocks = MarkdownIt("js-default", {"html": True}).parse(arena("stats", odd, "--format", "markdown"))
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text", "strong_open", "strong_close"}
    assert {block.tag for block in blocks} == {"", "p", "table", "thead", "tbody", "tr", "th", "td"}
    rows = []
    for block, inside in pairwise(blocks):
        rows += [[]] * (block.type == "tr_open")
        if block.type in ("td_open", "th_open"):
            rows[-1].append("".join(span.content for span in inside.children))
    with Results(odd) as results:
        expected = [[str(row.rank), row.bot, f"{row.elo:.0f}"] for row in results.ranking.standings]
    assert [row[:3] for row in rows[1:6]] == expected


def test_latex_has_no_command_but_its_own_and_every_row_is_whole(arena, odd):
    lines = [line for line in arena("standings", odd, "--format", "latex").splitlines() if not line.startswith("%")]
    table = [line for line in lines if line.endswith(r"\\")]
    assert len(table) == 6 and len({line.count(" & ") for line in table}) == 1
    assert r"\textbackslash{}input\{/none\} 50\% \$\#\textasciicircum{}\textasciitilde{}" in "".join(table)
    assert {line.partition("{")[0] for line in lines if line not in table} == {r"\begin", r"\hline", r"\end", ""}


@pytest.mark.slow
def test_latex_compiles_to_the_names(arena, odd, tmp_path):
    need("pdflatex", "pdftotext")
    tables = arena("stats", odd, "--format", "latex") + arena("stats", odd, "--format", "latex", "--table", "faults")
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
    assert all(part in text for part in ("input{/none} 50%", "[x](y) <b>&amp;", '[1] -- "q"', "a|b"))
