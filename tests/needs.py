"""Programs that some tests need."""

import os
import shutil

import pytest


def need(reason, *names):
    """The path of the first program found. If none is, the test is skipped, or fails in CI."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return (pytest.fail if os.environ.get("DEADPAN_CI") else pytest.skip)(f"{reason}, and {names[0]} is not on PATH")
