"""What the recorded run knows about a condition, and a script could not find out by itself."""

from dataclasses import dataclass

from kubefault.judge.claims import rests_on_a_node
from kubefault.judge.conditions import Leftovers, ObjectIs
from kubefault.judge.history import (
    CensusTaken,
    FieldRefused,
    FieldType,
    FieldTyped,
    History,
    ObjectSeen,
)
from kubefault.judge.leftovers import settled
from kubefault.judge.misfits import Survey

_INSTALLS = {"drop-in", "profile"}


@dataclass(frozen=True)
class FieldFacts:
    type: FieldType | None
    objection: str
    """Why no object could ever have the field, if none could."""
    rests_on_a_node: bool


def field_facts(leaf: ObjectIs, history: History) -> FieldFacts:
    kind, survey = leaf.object.kind, Survey(leaf)
    of_its_kind = [seen for seen in history.of(ObjectSeen) if seen.resource == kind]
    for seen in of_its_kind:
        if not seen.deleted and leaf.object.covers(seen.object):
            survey.add(seen.object)
    field_type, refusal = survey.type, ""
    for entry in history.of(FieldTyped, FieldRefused):
        if isinstance(entry, FieldTyped) and (entry.resource, entry.field) == (kind, leaf.field):
            field_type, refusal = entry.type, ""
        if isinstance(entry, FieldRefused) and (entry.resource, entry.field) == (kind, leaf.field):
            refusal = "" if survey.has_value else entry.why
    # With none on record, it is safer to ask the node in vain than not to ask.
    example = of_its_kind[0].object if of_its_kind else {"kind": "Pod"}
    return FieldFacts(field_type, refusal or survey.objection, rests_on_a_node(leaf, example))


def is_about_installs(leaf: Leftovers, history: History) -> bool:
    """Whether drop-ins and profiles matter. A stock node may load profiles for reasons of its own,
    and the steps are slower for keeping track."""
    left = {found.kind for _, lasting in settled(history.of(CensusTaken)) for found in lasting}
    return not _INSTALLS.isdisjoint({leaf.kind} if leaf.kind else left)
