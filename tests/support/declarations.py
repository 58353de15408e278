"""Every built-in declaration, for tests that none may escape."""

import re

import pytest

from flowbot.nodes.catalog import built_in
from flowbot.nodes.missing_crm import MissingCrm

KINDS = [*dict.fromkeys(built_in().values()), MissingCrm]

each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.traits.name)


def example_of(kind):
    (example,) = re.findall(r"(?s)```yaml\n(.*?) *```", kind.__doc__)
    return example.encode()
