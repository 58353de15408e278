"""Programs that some tests need."""

import os
import shutil

import pytest


def require_program(name):
    """The program's path. Without it the test is skipped, except in CI, where it fails."""
    path = shutil.which(name)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{name} is not installed")
    return path
