"""What fluid is told. Importing this takes standard output, so that whatever a source prints goes to the log."""

import json
import logging
import os
import re
import sys
import threading
import time

OLDEST = (1, 31)

_channel = os.fdopen(os.dup(1), "w", encoding="ascii")
os.dup2(2, 1)
sys.stdout = sys.stderr
_lock = threading.Lock()
_last_told = 0.0


class Refusal(Exception):
    """A failure that is expected. `code` is one of fluid's, and `more` goes into the message as it is."""

    def __init__(self, code, message, **more):
        super().__init__(message)
        self.told = {"code": code, "message": message, **more}


def tell(kind, **fields):
    global _last_told
    with _lock:
        _channel.write(json.dumps({"type": kind, **fields}) + "\n")
        _channel.flush()
        _last_told = time.monotonic()


def show_life():
    if time.monotonic() - _last_told > 0.25:
        tell("ALIVE")


def warn(message):
    tell("WARNING", message=message)


def report(key, reason):
    tell("UNENFORCED", key=key, message=reason)


def require_version(version):
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST:
        raise Refusal("missing-package", f"has dlt {version}, and {OLDEST[0]}.{OLDEST[1]} or later is needed.")


def pass_on_warnings():
    """dlt only warns of some things that lose rows, such as paging that it could not make out."""

    def take(record):
        if record.levelno >= logging.WARNING:
            # Without the addresses of objects, a warning that is repeated reads the same.
            warn("dlt: " + re.sub(r" at (0x)?[0-9a-f]{8,}", "", record.getMessage().strip().split("\n")[0]))
        return record.levelno < logging.WARNING

    logging.getLogger("dlt").addFilter(take)
