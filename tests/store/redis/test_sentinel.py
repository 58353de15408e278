"""What only Sentinels do. The contract tests run through one too."""

import pytest

from flowbot.core.errors import StoreError
from flowbot.store import outages
from tests.support.redis_groups import Watched, ask
from tests.support.redis_server import free_port


async def test_it_follows_a_failover(tmp_path, link_to, monkeypatch):
    monkeypatch.setattr(outages, "BRIEF_PATIENCE_SECONDS", 60)
    with Watched(tmp_path, "--requirepass", "hunter2", "--masterauth", "hunter2") as group:
        # The first Sentinel is down, and the second has no password.
        link = await link_to(group.url.replace("//", f"//:hunter2@127.0.0.1:{free_port()},"))
        await link.call(("SET", "a", "kept"))
        group.named_master().kill()
        assert await link.call(("GET", "a")) == b"kept"


async def test_sentinels_may_have_a_password_of_their_own(tmp_path, link_to):
    with Watched(tmp_path, down_after_ms=30_000) as group:
        ask(group.sentinels[0], "ACL", "SETUSER", "default", ">hunter2")
        with pytest.raises(StoreError, match="sentinel_password"):
            await link_to(group.url)
        link = await link_to(f"{group.url}?sentinel_password=hunter2")
        assert await link.call(("SET", "a", "1")) == b"OK"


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
