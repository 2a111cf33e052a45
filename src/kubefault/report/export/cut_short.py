"""A check's evidence quotes the start of a long line, which may end amid a secret."""

from collections.abc import Iterable, Iterator

from kubefault.record.secrets.spellings import Finder, Hit, shared_start

# Evidence quotes at least this much.
_QUOTED_WHOLE = 200
_LEAD = 12
_LEAST_LEFT = 3


class CutShort:
    """So little of a value is known only by what stands before it in the whole line."""

    def __init__(self, finder: Finder, lines: Iterable[str]) -> None:
        self._values: dict[tuple[str, str], str] = {}
        for line in (line for line in lines if len(line) > _QUOTED_WHOLE):
            for hit in (hit for hit in finder.spelt(line) if hit.end > _QUOTED_WHOLE):
                lead, spelt = line[: hit.start][-_LEAD:], line[hit.start : hit.end]
                self._values[lead, spelt] = hit.text
                self._values[repr(lead)[1:-1], repr(spelt)[1:-1]] = hit.text

    def found_in(self, text: str) -> Iterator[Hit]:
        if len(text) < _QUOTED_WHOLE:
            return
        for (lead, spelt), value in self._values.items():
            at = -1
            while lead and (at := text.find(lead + spelt[:_LEAST_LEFT], at + 1)) >= 0:
                start = at + len(lead)
                end = start + len(shared_start(spelt, text[start : start + len(spelt)]))
                # Where it goes on in another way, it is another word.
                if text[end : end + 1] in ("", *" \n'\";"):
                    yield Hit(start, end, value)
