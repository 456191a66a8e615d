"""What a chapter can point to in the rest of the book: headings, terms and references."""

import re
from pathlib import Path

from pybtex.backends import plaintext
from pybtex.database import Entry, parse_file
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style

from plainscore.publish.contents import Numbering, chapters
from plainscore.publish.notebooks.pieces import FENCED, OPTION

_LABELLED_HEADING = re.compile(r"^\(([\w-]+)\)=\n+(#+) (.*)", re.MULTILINE)
GLOSSARY_ENTRY = re.compile(r"((?:^\S.*\n)+)((?:^(?: +.*)?\n)+)", re.MULTILINE)
# A new style searches every installed package for plug-ins, so there is only one.
_STYLE = Style()


def glossary_entries(book: Path) -> dict[Path, str]:
    """The body of each part's ``{glossary}``, by the part's folder."""
    return {
        path.parent: OPTION.sub("", block["body"])
        for path in sorted(book.glob("*/_glossary.md"))
        for block in FENCED.finditer(path.read_text(encoding="utf-8"))
    }


class Sources:
    """The book's ``headings`` by label and by file, ``terms`` by name, and ``works`` by key."""

    def __init__(self, book: Path) -> None:
        self.numbering = Numbering(book)
        numbers = {chapter.path: chapter.number for chapter in chapters(book)}
        self.headings: dict[str | Path, str] = {}
        for path in book.rglob("*.md"):
            text = path.read_text(encoding="utf-8")
            chapter = f" (chapter {numbers[path]})" if path in numbers else ""
            for label, _, heading in _LABELLED_HEADING.findall(text):
                self.headings[label] = f"*{heading}*{chapter}"
            if title := re.search(r"^# (.*)", text, re.MULTILINE):
                self.headings[path.with_suffix("").resolve()] = f"*{title[1]}*{chapter}"

        self.terms = {
            name.casefold(): (names.splitlines()[0], " ".join(meaning.split()))
            for names, meaning in GLOSSARY_ENTRY.findall("\n".join(glossary_entries(book).values()))
            for name in names.splitlines()
        }
        self.works: dict[str, Entry] = {}
        for path in book.glob("*/references.bib"):
            self.works.update(parse_file(path, encoding="utf-8").entries)


def authors(work: Entry) -> str:
    """The names in a citation: one, two, or the first of many."""
    people = work.persons.get("author") or work.persons["editor"]
    names = [str(Text.from_latex(" ".join(p.prelast_names + p.last_names))) for p in people]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


def full_reference(work: Entry) -> str:
    """A work as the bibliography prints it."""
    return str(_STYLE.format_entry("", work).text.render(plaintext.Backend()))
