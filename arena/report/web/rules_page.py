"""A game's rules.md as HTML that runs nothing and loads nothing."""

from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape


def rules_html(markdown: str) -> Markup:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.add_render_rule("image", _description)
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # the page has its own first heading
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        if alignment := token.attrs.pop("style", None):  # a live site allows no style attribute
            token.attrSet("class", f"align-{str(alignment).removeprefix('text-align:')}")
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _description(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
    """An image's description in its place, since showing it would take a request."""
    return str(escape(tokens[place].content))
