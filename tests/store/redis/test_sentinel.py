"""What only Sentinels do. The contract tests run through one too."""

import pytest

from flowbot.core.errors import StoreError
from flowbot.store import outages
from tests.support.redis_groups import Watched
from tests.support.redis_server import free_port


async def test_it_follows_a_failover(tmp_path, link_to, monkeypatch):
    monkeypatch.setattr(outages, "BRIEF_PATIENCE_SECONDS", 60)
    with Watched(tmp_path, "--requirepass", "hunter2", "--masterauth", "hunter2") as group:
        # The first Sentinel is down, and the second has no password.
        link = await link_to(group.url.replace("//", f"//:hunter2@127.0.0.1:{free_port()},"))
        await link.call(("SET", "a", "kept"))
        group.named_master().kill()
        assert await link.call(("GET", "a")) == b"kept"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis+sentinel://{sentinel}/other", "no such service, only: bots"),
        ("redis+sentinel://{server}/bots", "that is no Sentinel"),
        ("redis+sentinel://{nobody}/bots", "no Sentinel answers"),
        ("redis://{sentinel}", r"write redis\+sentinel://"),
    ],
)
async def test_a_wrong_url_is_explained(url, cause, link_to, sentinel_url, redis_url):
    sentinel, server = (each.split("/")[2] for each in (sentinel_url, redis_url))
    with pytest.raises(StoreError, match=cause):
        await link_to(
            url.format(sentinel=sentinel, server=server, nobody=f"127.0.0.1:{free_port()}")
        )
