"""The frames of the exported files. Nothing is escaped unless a filter says how."""

import re
from pathlib import Path

import jinja2

from kubefault.report.export.bash import comment, here_document, word


def fenced(text: str, language: str = "text") -> str:
    """A Markdown code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def plain(text: str) -> str:
    """One line that Markdown shows as it is, and that mentions nobody."""
    escaped = re.sub(r"([\\`*_\[\]<>&|~$#])", r"\\\1", " ".join(text.split()))
    return escaped.replace("@", "@<!-- -->")


def ruby(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    comment=comment, fenced=fenced, here_document=here_document, plain=plain, ruby=ruby, word=word
)


def render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.jinja").render(**values)


def render_form(form: Path, **values: object) -> str:
    macros = Path(__file__).with_name("issue-macros.jinja").read_text()
    return _TEMPLATES.from_string(macros + form.read_text("utf-8")).render(**values)
