"""One look for what cells show: figures that follow the page's colours, and tables that scroll."""

import re
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from plainscore.files.cells import looks_numeric
from plainscore.publish.svg import short_digest, themed

LOGGER = logging.getLogger(__name__)
_WORD = re.compile(r"^(?!NaN|-?inf|<NA>)[^\W\d]|[^\W\d]{3,} ")
_LONG_TEXT = 36


def restyle_outputs(app: Sphinx, doctree: nodes.document) -> None:
    """Rewrite the figures and tables among a page's outputs."""
    outputs = doctree.findall(
        lambda node: isinstance(node, nodes.container) and "mime_type" in node
    )
    for number, output in enumerate(list(outputs)):
        for image in list(output.findall(nodes.image)):
            if image["uri"].endswith(".svg"):
                image.replace_self(_inline_figure(app, image, number))
        for raw in list(output.findall(nodes.raw)):
            has_own_style = "ps-explorer" in raw.astext() or "ps-form" in raw.astext()
            if "<table" in raw.astext() and not has_own_style:
                raw[:] = [nodes.Text(_restyled_tables(raw.astext()))]


def _inline_figure(app: Sphinx, image: nodes.image, number: int) -> nodes.raw:
    if not image.get("alt"):
        LOGGER.warning("this figure has no alternative text", location=image)
    _, path = app.env.relfn2path(image["uri"])
    scope = short_digest(f"figure {number}")
    svg = themed(Path(path).read_text(encoding="utf-8"), image.get("alt", ""), scope)
    return nodes.raw("", f'<div class="ps-scroll ps-picture">{svg}</div>', format="html")


def _restyled_tables(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for style in page.select("style[scoped]"):  # pandas' rules, which would reach the whole page
        style.decompose()
    for table in page.select("table"):
        # The theme stripes and boxes this class, unlike the tables in the prose.
        table.attrs.pop("border", None)
        table["class"] = "ps-table"
        table.wrap(page.new_tag("div", attrs={"class": "ps-scroll"}))
        _raise_index_names(table)
        _align_words(table)
    return str(page)


def _raise_index_names(table: Tag) -> None:
    """pandas gives the index's name a row of its own, even when the corner above it is empty."""
    rows = [row.select("th") for row in table.select("thead tr")]
    if len(rows) < 2 or len(rows[-2]) != len(rows[-1]):
        return
    pairs = list(zip(rows[-2], rows[-1], strict=True))
    if not any(above.get_text(strip=True) and name.get_text(strip=True) for above, name in pairs):
        for above, name in pairs:
            if name.get_text(strip=True):
                name["class"] = "ps-words"
                above.replace_with(name)
        table.select("thead tr")[-1].decompose()


def _align_words(table: Tag) -> None:
    """Set columns of words to the left, and let columns of sentences wrap."""
    rows = [row.select("td") for row in table.select("tbody tr")]
    headings = table.select("thead tr:first-child th:not([colspan])")
    for place, column in enumerate(zip(*rows, strict=False), start=-len(rows[0]) if rows else 0):
        texts = [cell.get_text() for cell in column]
        # A column of numbers may have a short remark in some cells, such as "left out".
        has_numbers = sum(map(looks_numeric, texts)) > len(texts) / 2
        is_long = max(map(len, texts)) > _LONG_TEXT
        if any(_WORD.search(text) for text in texts) and (is_long or not has_numbers):
            kind = "ps-words ps-long" if is_long else "ps-words"
            heading = [headings[place]] if len(headings) >= len(rows[0]) else []
            for cell in [*heading, *column]:
                cell["class"] = kind
