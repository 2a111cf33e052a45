"""The scenario's own file, scrubbed value by value, so that it says what the script does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import yaml
from yaml.resolver import Resolver

from kubefault.record.secrets.credentials import strings_of
from kubefault.record.secrets.spellings import is_opaque
from kubefault.report.export.scrub import Scrubber
from kubefault.scenario import syntax
from kubefault.scenario.needed_files import missing_files_note


def contents_of(source: str) -> Iterator[Any]:
    """Its comments, and its data once for each variant: those that did not run have secrets too."""
    yield re.findall(r"(?m)(?:^|\s)#(.*)", source)
    for document in map(_plain, _composed(source) or []):
        yield document
        yield from (_filled(template, values) for template, values in _variants(document))


def scrubbed_scenario(source: str, scrub: Scrubber) -> str:
    """One with a secret loses its comments, which may tell of it in ways that no search finds."""
    scrubbed = _scrubbed(source, scrub)
    return scrubbed + missing_files_note(scrubbed)


def _scrubbed(source: str, scrub: Scrubber) -> str:
    as_text = scrub.text(source)
    if not (roots := _composed(source)):
        return as_text
    wanted = [scrub.data(_without_short_values(_plain(root), scrub)) for root in roots]
    if as_text == source and wanted == list(map(_plain, roots)):
        return source
    for root, data in zip(roots, wanted, strict=True):
        _rewrite(root, data, _plain(root))
    return str(yaml.serialize_all(roots, allow_unicode=True, width=100))


def _variants(document: Any) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    """Of each, all that its `with` is filled into, and that."""
    variants = document.get("variants") if isinstance(document, dict) else None
    for variant in variants.values() if isinstance(variants, dict) else ():
        if isinstance(variant, dict) and isinstance(variant.get("with"), dict):
            yield [document | {"variants": ""}, variant | {"with": ""}], variant["with"]


def _without_short_values(document: Any, scrub: Scrubber) -> Any:
    """Those are replaced only where they are declared, and `with` does not declare them."""
    for template, values in _variants(document):
        for name, part in product(list(values), ("stringData", "data")):
            new = scrub.data({"kind": "Secret", part: {"key": values[name]}})[part]["key"]
            before, after = _filled(template, values), _filled(template, values | {name: new})
            if before != after and scrub.data(before) == scrub.data(after):
                values[name] = new
    short = {value for _, value in scrub.in_place} - {"true", "false", ""}
    for holder, key in _handed_on(document):
        if holder[key] in short or _is_part_of_a_secret(holder[key], scrub):
            secret = {"kind": "Secret", "stringData": {"key": holder[key]}}
            holder[key] = scrub.data(secret)["stringData"]["key"]
    return document


def _is_part_of_a_secret(value: str, scrub: Scrubber) -> bool:
    """A template may put it into a longer value, such as a connection string."""
    is_own = is_opaque(value) and not scrub.vocabulary.has(value) and scrub.text(value) == value
    return is_own and any(value in secret for secret in scrub.everywhere)


def _handed_on(document: Any) -> Iterator[tuple[Any, Any]]:
    """Where the values are that a chart or an included file may make a Secret of."""
    steps = list(_steps_in(document))
    for step in steps:
        if isinstance(step.get("helm"), dict):
            yield from _scalars_in(step["helm"].get("values"))
    if any("include" in step or "helm" in step for step in steps):
        for _, values in _variants(document):
            yield from _scalars_in(values)


def _steps_in(group: Any) -> Iterator[dict[str, Any]]:
    steps = group.get("steps") if isinstance(group, dict) else None
    for step in steps if isinstance(steps, list) else ():
        if isinstance(step, dict):
            yield from (step, *_steps_in(step))


def _scalars_in(data: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(data, dict | list):
        for key, item in list(data.items() if isinstance(data, dict) else enumerate(data)):
            yield from [(data, key)] if isinstance(item, str) else _scalars_in(item)


def _composed(source: str) -> list[yaml.Node] | None:
    try:
        return list(yaml.compose_all(source, yaml.SafeLoader))
    except yaml.YAMLError:
        # The loader reads more: tabs, an anchor that is defined again, and all of JSON.
        with suppress(syntax.Unreadable):
            return list(map(_writable, syntax.parse(source)))
        return None


def _writable(node: syntax.Node) -> yaml.Node:
    if node.is_mapping:
        pairs = [(_writable(key), _writable(value)) for key, value in node.pairs]
        return yaml.MappingNode(Resolver.DEFAULT_MAPPING_TAG, pairs)
    if isinstance(node.value, list):
        return yaml.SequenceNode(Resolver.DEFAULT_SEQUENCE_TAG, list(map(_writable, node.value)))
    if node.tag:
        return yaml.ScalarNode(node.tag, node.value, style="|" if "\n" in node.value else '"')
    tag = Resolver().resolve(yaml.ScalarNode, node.value, (True, False))  # type: ignore[no-untyped-call, unused-ignore]
    return yaml.ScalarNode(tag, node.value)


def _plain(node: yaml.Node) -> Any:
    """Every scalar is text, as it was written."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _plain(value) for key, value in node.value}
    return list(map(_plain, node.value)) if isinstance(node, yaml.SequenceNode) else node.value


def _filled(data: Any, values: dict[str, Any]) -> Any:
    if isinstance(data, dict):
        return {key: _filled(item, values) for key, item in data.items()}
    if not isinstance(data, str):
        return [_filled(item, values) for item in data or []]
    if data.startswith("<<") and data.endswith(">>") and data[2:-2] in values:
        return values[data[2:-2]]
    return re.sub(r"<<([\w-]+)>>", lambda f: "".join(strings_of(values.get(f[1], f[0]))), data)


def _rewrite(node: yaml.Node, new: Any, old: Any) -> None:
    """`old` tells what to leave alone, so that an alias does not undo what its anchor got."""
    if new == old:
        return
    if isinstance(node, yaml.MappingNode):
        renamed = dict(zip(old, new, strict=False))
        for key, value in node.value:
            if key.value in renamed:
                _rewrite(value, new[renamed[key.value]], old[key.value])
        node.value = [(key, value) for key, value in node.value if key.value in renamed]
        for key, _ in node.value:
            key.value = renamed[key.value]
    elif isinstance(node, yaml.SequenceNode):
        for item, new_item, old_item in zip(node.value, new, old, strict=True):
            _rewrite(item, new_item, old_item)
    else:
        node.tag, node.value = "tag:yaml.org,2002:str", new
