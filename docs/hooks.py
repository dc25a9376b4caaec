"""Lets MkDocs build pages that are written to be read in a checkout too.

A page may link to any file of the repository. The site gets a page for each such file, under
source/, and a link to a missing one fails a strict build.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
LINK = re.compile(r"\[(?P<text>[^][]+)\]\((?P<path>[\w./-]+)(?P<anchor>#[^)]*)?\)")


def page_for(path: Path) -> Path:
    if path.is_relative_to(DOCS):
        return path
    return DOCS / "source" / (str(path.relative_to(ROOT)).removesuffix(".md").lstrip(".") + ".md")


def linked_files(page: Path) -> Iterator[Path]:
    for link in LINK.finditer(page.read_text()):
        target = (page.parent / link["path"]).resolve()
        if target.is_file() and not target.is_relative_to(DOCS):
            yield target


def relink(markdown: str, origin: Path) -> str:
    """Points the links of the file `origin` at pages. A link to a folder becomes its text."""

    def replace(link: re.Match[str]) -> str:
        target = (origin.parent / link["path"]).resolve()
        if target.is_dir():
            return link["text"]
        if not target.exists():
            return link[0]
        path = os.path.relpath(page_for(target), page_for(origin).parent)
        return f"[{link['text']}]({path}{link['anchor'] or ''})"

    return LINK.sub(replace, markdown)


def on_files(files: Files, config: MkDocsConfig) -> None:
    pending, shown = list(DOCS.rglob("*.md")), set()
    while pending:
        for path in set(linked_files(pending.pop())) - shown:
            shown.add(path)
            if path.suffix == ".md":
                pending.append(path)
                text = relink(path.read_text(), path)
            else:
                text = "---\nsearch: {exclude: true}\n---\n"
                text += (
                    f"# {path.relative_to(ROOT)}\n\n````{path.suffix[1:]}\n{path.read_text()}````"
                )
            uri = str(page_for(path).relative_to(DOCS))
            files.append(File.generated(config, uri, content=text))


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    if page.file.generated_by:
        return markdown
    # In a table, GitHub needs a bar in a code span escaped, and MkDocs would show the backslash.
    markdown = re.sub(r"`[^`\n]+`", lambda span: span[0].replace(r"\|", "|"), markdown)
    return relink(markdown, DOCS / page.file.src_uri)


class FenceExamples(griffe.Extension):
    """Shows a docstring's doctests as code, which Markdown would read as quotations."""

    def on_object(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.name == "Samplers":  # Only its methods are public.
            obj.docstring = None
        if obj.docstring:
            example = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)
            obj.docstring.value = example.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
