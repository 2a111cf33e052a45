import time


def until(what, seconds):
    deadline = time.monotonic() + seconds
    while not (found := what()):
        assert time.monotonic() < deadline, f"gave up waiting for {what.__name__}"
        time.sleep(0.2)
    return found
