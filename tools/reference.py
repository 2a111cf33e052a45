"""Writes the lists in docs/reference/ anew, from the code. What is above the marker stays."""

import argparse
import inspect
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import Mock

from kubefault.cli import _parser
from kubefault.cli.faults import _describe
from kubefault.faults import Fault, known_faults
from kubefault.lab.flags import SETTINGS
from kubefault.plugin.options import add_options

FOLDER = Path(__file__).parents[1] / "docs/reference"
MARKER = "<!-- tools/reference.py writes the rest. -->\n"
# A longer description is given once, and referred to after that.
SHORT = 30


def pages() -> dict[Path, str]:
    written = {}
    for lines in (faults, flags, commands):
        page = FOLDER / f"{lines.__name__}.md"
        introduction, _, _ = page.read_text().partition(MARKER)
        written[page] = introduction + MARKER + "\n".join(lines()).rstrip() + "\n"
    return written


def faults() -> Iterator[str]:
    first_with: dict[tuple[str, str], str] = {}
    for name, fault in sorted(known_faults().items()):
        if not fault.__module__.startswith("kubefault."):
            continue
        yield f"\n### {name}\n\n{inspect.getdoc(fault)}{' Lasts.' * lasts(fault)}"
        items, repeated = [], defaultdict(list)
        for parameter, field in fault.model_fields.items():
            text = _describe(field)
            first = first_with.setdefault((parameter, text), name)
            if first != name and len(text) > SHORT:
                repeated[first].append(f"`{parameter}`")
            else:
                items.append(f"- `{parameter}`: {text}")
        items[:0] = [f"- {', '.join(each)}: As for [{to}](#{to})." for to, each in repeated.items()]
        if items:
            yield from ["", *items]


def lasts(fault: type[Fault]) -> bool:
    """With none of its optional parameters."""
    required = [name for name, field in fault.model_fields.items() if field.is_required()]
    return "undo" in fault.model_construct(**dict.fromkeys(required)).scripts()


def flags() -> Iterator[str]:
    # pytest's own parser has no public way to list what it was given.
    add_options(parser := Mock())
    settings = {call.args[0] for call in parser.addini.call_args_list}
    yield ""
    for call in parser.getgroup().addoption.call_args_list:
        [flag], options = call.args, call.kwargs
        setting = flag.removeprefix("--").replace("-", "_")
        if setting in settings:
            yield f"- `{flag}`, `{setting}`: {options['help']}"
        else:
            yield f"- `{spelt(flag, options.get('metavar'))}`: {options['help']}"


def commands() -> Iterator[str]:
    [group] = [a for a in _parser()._actions if isinstance(a, argparse._SubParsersAction)]
    for name, command in group.choices.items():
        what = command.description.removesuffix(".")
        yield f"\n## {name}\n\n{what[0].upper()}{what[1:]}."
        arguments = [action for action in command._actions if action.dest != "help"]
        shared = [action for action in arguments if action.help in SETTINGS.values()]
        if len(shared) > 1:
            arguments = [action for action in arguments if action not in shared]
        items = [argument(action) for action in arguments]
        if items:
            yield from ["", *items, *["- The lab flags"] * (len(shared) > 1)]


def argument(action: argparse.Action) -> str:
    names = [flag for flag in action.option_strings if not flag.startswith("--lab-")]
    label = spelt(", ".join(names), action.metavar) if names else action.dest.upper()
    if action.dest in ("reports", "setup"):  # the page of flags describes them
        return f"- `{label}`"
    required = ", required" if names and action.required else ""
    choices = f"; one of {', '.join(action.choices)}" if action.choices else ""
    return f"- `{label}`{required}" + (f": {action.help}{choices}" if action.help else "")


def spelt(flag: str, value: object) -> str:
    return f"{flag} {value}" if value else flag


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
