from contextlib import ExitStack
from pathlib import Path

import pytest

from flowbot.core.errors import StoreError
from tests.support.redis_groups import SLOTS, ask, wait_until
from tests.support.redis_server import RedisServer, free_port


@pytest.fixture
def start(tmp_path, certificate):
    """Gives a server, and the port on which it speaks TLS."""
    cert = Path(certificate.file)
    tls = ("--tls-cert-file", cert, "--tls-key-file", cert.with_name("key.pem"))
    tls += ("--tls-ca-cert-file", cert, "--tls-auth-clients", "no")

    def start(*args, **options):
        port = free_port()
        server = RedisServer(tmp_path / str(port), *args, *tls, "--tls-port", port, **options)
        return stack.enter_context(server), port

    with ExitStack() as stack:
        yield start


def one_server(start, _):
    return f"rediss://127.0.0.1:{start()[1]}"


def cluster(start, _):
    node, port = start(
        *("--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-port", free_port())
    )
    ask(node, "CLUSTER", "ADDSLOTSRANGE", 0, SLOTS - 1)
    wait_until(lambda: "cluster_state:ok" in ask(node, "CLUSTER", "INFO"), "the Cluster is whole")
    return f"rediss+cluster://127.0.0.1:{port}"


def sentinel(start, folder):
    config = folder / "sentinel.conf"
    config.write_text(f"sentinel monitor bots 127.0.0.1 {start()[1]} 1\n")
    _, port = start("--sentinel", "--tls-replication", "yes", config=config)
    return f"rediss+sentinel://127.0.0.1:{port}/bots"


@pytest.mark.parametrize("setup", [one_server, cluster, sentinel])
async def test_only_a_trusted_certificate_is_accepted(setup, start, tmp_path, certificate, link_to):
    url = setup(start, tmp_path)
    with pytest.raises(StoreError, match="certificate verify failed"):
        await link_to(url)
    link = await link_to(f"{url}?ssl_ca_certs={certificate.file}")
    assert await link.call(("SET", "a", "1")) == b"OK"


async def test_it_shows_a_client_certificate(start, certificate, link_to):
    server, port = start()
    ask(server, "CONFIG", "SET", "tls-auth-clients", "yes")
    url = f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate.file}"
    with pytest.raises(StoreError):
        await link_to(url)
    key = Path(certificate.file).with_name("key.pem")
    link = await link_to(f"{url}&ssl_certfile={certificate.file}&ssl_keyfile={key}")
    assert await link.call(("SET", "a", "1")) == b"OK"
