"""Writes the table in docs/reference/catalogue.md anew, from the scenario files."""

from pathlib import Path

from kubefault.host.bundled import SCENARIOS
from kubefault.scenario.loader import load
from kubefault.scenario.model import Reproduces, Scenario

PAGE = Path(__file__).parents[1] / "docs/reference/catalogue.md"
HEAD = "| Scenario | Marks | Correct behaviour | Report | Known bug |\n" + "| --- " * 5 + "|\n"


def page() -> str:
    introduction, _, _ = PAGE.read_text().partition(HEAD)
    return introduction + HEAD + "".join(map(row, sorted(SCENARIOS.glob("*/*.yaml"))))


def row(file: Path) -> str:
    variants = load(file)
    first, *_ = variants.values()
    cells = [
        f"[{file.stem}](../../scenarios/{file.relative_to(SCENARIOS)})",
        ", ".join(sorted({mark for scenario in variants.values() for mark in scenario.marks})),
        first.summary,
        ", ".join(map(link, first.upstream)),
        known_bug(variants),
    ]
    return f"| {' | '.join(cells)} |\n"


def link(url: str) -> str:
    *_, repository, _, number = url.split("/")
    return f"[{repository}#{number}]({url})"


def known_bug(variants: dict[str | None, Scenario]) -> str:
    having = {name: scenario for name, scenario in variants.items() if scenario.reproduces}
    if not having:
        return "none"
    names = [f"`{name}`" for name in having] if len(having) < len(variants) else []
    limits = [text for s in having.values() for bug in s.reproduces for text in limits_of(bug)]
    return ", ".join(dict.fromkeys([*names, *limits])) or "yes"


def limits_of(bug: Reproduces) -> list[str]:
    limits = {
        key: getattr(bug, key) for key in ("kubernetes", "runtime", "oci_runtime", "os", "distro")
    }
    texts = [f"{key} `{'` or `'.join(values)}`" for key, values in limits.items() if values]
    return texts + ["sometimes"] * bug.sometimes


if __name__ == "__main__":
    PAGE.write_text(page())
