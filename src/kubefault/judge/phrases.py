"""The parts from which conditions and their causes are put into words."""


def is_or_not(is_denied: bool) -> str:
    return "is not" if is_denied else "is"


def on(node: str) -> str:
    return f" on {node}" * (node != "node1")


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def so_often(at_least: int) -> str:
    return f" at least {times(at_least)}" * (at_least > 1)


def abridged(text: str, most: int) -> str:
    """On one line. The middle goes, because an error's last words are its root."""
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    head, tail = text[: most // 3], text[-2 * most // 3 :]
    return f"{head.rpartition(' ')[0] or head} ... {tail.partition(' ')[2] or tail}"
