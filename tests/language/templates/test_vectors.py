import copy
import json
from datetime import datetime

import pytest

from tests.support.scopes import storing
from tests.support.vectors import read_vectors


@pytest.mark.parametrize("case", read_vectors("templates"), ids=lambda case: case["group"])
def test_gives_what_javascript_gives(case):
    scope = storing(**copy.deepcopy(case["store"]))
    scope.now = round(datetime.fromisoformat(case["now"]).timestamp() * 1000)

    value = scope.render(case["template"])

    assert json.dumps(value, sort_keys=True) == json.dumps(case["expect"], sort_keys=True)
    assert scope.state["store"] == case["store"]
