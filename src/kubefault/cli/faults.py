"""`kubefault faults`: the reference of the faults, made from their models."""

import inspect
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from kubefault.errors import InvalidInput, unknown_word
from kubefault.faults import known_faults
from kubefault.schema import as_text


def faults_options(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these faults (all)")


def faults(options: Namespace) -> None:
    """list the faults and their parameters"""
    print(describe_faults(options.names))


def describe_faults(names: Sequence[str] = ()) -> str:
    sections, known = [], known_faults()
    for name in names or sorted(known):
        if (fault := known.get(name)) is None:
            raise InvalidInput(unknown_word("fault", name, known))
        lines = [name, textwrap.indent(inspect.cleandoc(fault.__doc__ or ""), "  ")]
        for parameter, field in fault.model_fields.items():
            label = f"    {parameter:<11} "
            lines += textwrap.wrap(
                _describe(field), 100, initial_indent=label, subsequent_indent=" " * len(label)
            )
        sections.append("\n".join(lines))
    return "\n\n".join(sections)


def _describe(field: FieldInfo) -> str:
    parts = [field.description or ""]
    if choices := list(_choices(field.annotation)):
        parts.append(f"One of: {', '.join(choices)}.")
    if field.is_required():
        parts.append("Required.")
    elif field.default not in (None, []):
        parts.append(f"Default: {as_text(field.default)}.")
    return " ".join(parts)


def _choices(annotation: Any) -> Iterator[str]:
    for argument in get_args(annotation):
        yield from [argument] if get_origin(annotation) is Literal else _choices(argument)
