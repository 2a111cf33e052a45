"""The manual agrees with the code, and its links lead somewhere."""

import re
import runpy
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from markdown_it import MarkdownIt

from kubefault.cli import main
from kubefault.scenario.requirements import Requirements

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), ROOT / "reports/README.md", *ROOT.glob("docs/**/*.md")])
MARKDOWN = MarkdownIt().enable("table")


def tokens(page):
    return MARKDOWN.parse(page.read_text())


def name_of(page):
    return str(page.relative_to(ROOT))


def links(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    urls = [urlsplit(target) for target in targets if target]
    return [
        ((page.parent / url.path).resolve() if url.path else page, url.fragment)
        for url in urls
        if not url.scheme
    ]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    titles = [found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_anchor_is_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text("# It's `so`\n[1](#its-so) [2](#no) ![3](b.png)\n")
    assert broken_links(page) == ["a.md#no", "b.png#"]


def test_the_readme_leads_to_every_page():
    listed = {file for file, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md")} <= listed


def test_the_generated_pages_are_those_of_the_code():
    for page, text in runpy.run_path(ROOT / "tools/reference.py")["pages"]().items():
        assert page.read_text() == text, "run `python tools/reference.py`"


def test_every_key_of_a_lab_has_its_row():
    rows = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/reference/lab.md").read_text())
    assert set(re.findall(r"`(\w+)`", " ".join(rows))) == set(Requirements.model_fields)


def yaml_examples():
    for page in PAGES:
        for token in tokens(page):
            if token.info == "yaml" and token.content.startswith(("kubefault:", "- ")):
                yield pytest.param(token.content, id=f"{name_of(page)}:{token.map[0] + 1}")


@pytest.mark.parametrize("text", list(yaml_examples()))
def test_the_examples_are_valid(text, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    if isinstance(steps := yaml.safe_load(text), list):
        # An excerpt relies on steps before it, which may have made any pod.
        check = {"check": "last", "always": {"shell": "true"}, "for": 1}
        steps = [{"shell": "kubectl apply -f /pods"}, *steps, check]
        lab = {"addons": ["registry", "storage", "devices"], "nodes": 2}
        text = yaml.safe_dump({"kubefault": 1, "summary": "Loads.", "lab": lab, "steps": steps})
    (file := tmp_path / "example.yaml").write_text(text)
    assert main(["validate", str(file)]) == 0
