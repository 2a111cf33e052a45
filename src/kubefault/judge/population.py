"""The objects that a condition covers at one moment, and what they add up to."""

from collections import Counter

from kubefault.judge.conditions import ObjectIs
from kubefault.judge.manners import Manner, Manners, State
from kubefault.judge.readings import Account

_TRUTHS = (True, False, None)


class Population:
    """With a `count`, exactly so many must pass. Otherwise all must, unless `one_is_enough`."""

    def __init__(self, condition: ObjectIs, count: int | None, *, one_is_enough: bool) -> None:
        self._condition, self._count, self._one_is_enough = condition, count, one_is_enough
        self._accounts: dict[bool | None, dict[str, Account]] = {truth: {} for truth in _TRUTHS}
        # Counted as they come and go, so that an update does not cost a look at every object.
        self._counts: dict[bool | None, Counter[Manner]] = {truth: Counter() for truth in _TRUTHS}
        self._manners: dict[bool | None, Manners] = dict.fromkeys(_TRUTHS, ())

    def put(self, uid: str, account: Account | None) -> list[bool | None]:
        """None removes it. Returns the truth that it had, if it was there."""
        old = None
        for accounts in self._accounts.values():
            old = accounts.pop(uid, old)
        if account:
            self._accounts[account[0]][uid] = account
        if not (old and account and old[0] is account[0] and old[2] is account[2]):
            self._recount(old, account)
        return [old[0]] if old else []

    def account(self) -> Account:
        if self._count is not None and not self._accounts[None]:
            return self._tally(self._count)
        one_is_enough = self._one_is_enough
        order = (one_is_enough, None, not one_is_enough) if self._count is None else (None,)
        for truth in order:
            if self._accounts[truth]:
                return truth, self._example(truth), self._manners[truth]
        return False, f"there is no {self._condition.object}", (self._manner("gone"),)

    def _tally(self, wanted: int) -> Account:
        passing, failing = len(self._accounts[True]), len(self._accounts[False])
        example = self._example(True) or self._example(False)
        tally = f"{passing} of {passing + failing} match {self._condition.object}"
        state: State = "too few" if passing < wanted else "too many"
        manner = self._manner("matching" if passing == wanted else state)
        manners = manner, *self._manners[passing >= wanted]
        return passing == wanted, tally + (example and f": {example}"), manners

    def _example(self, truth: bool | None) -> str:
        for _, evidence, _ in self._accounts[truth].values():
            return evidence
        return ""

    def _recount(self, old: Account | None, new: Account | None) -> None:
        for account, change in ((old, -1), (new, 1)):
            if account:
                truth, _, manners = account
                self._counts[truth].update(dict.fromkeys(manners, change))
                self._manners[truth] = tuple(+self._counts[truth])

    def _manner(self, state: State) -> Manner:
        return Manner("object", state, self._condition.object.kind, self._condition.field or "")
