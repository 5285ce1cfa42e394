"""What people paste as a store, and what they are told when it is wrong."""

import sys
from urllib.parse import quote

import pytest
import trustme

from curator import Entity
from curator.store import StoreError, connect
from curator.store.locations import masked, read_location
from tests.databases import PASSWORD, Mariadb, Valkey, free_port
from tests.stores import needs_server, on_servers, options

SCHEMES = {
    "postgresql": ["postgres", "postgresql+psycopg2", "PostgreSQL"],
    "mariadb": ["mysql", "mysql+pymysql"],
    "mysql": ["mariadb"],
    "valkey": ["valkey"],
    "cluster": ["valkey", "redis+cluster"],
}


def failure(cli, *urls):
    result = cli("ingest", "-", *options(*urls), status=1, stdin="")
    assert result.stderr.count("\n") == 1
    assert "s3cret" not in result.output
    return result.stderr


def test_the_parts_of_a_url():
    found = read_location("Redis+cluster://ann:p@ss:%2F#@a:1,[::1],b/2?prefix=x+y")
    assert (found.scheme, found.variant, found.database) == ("redis", "cluster", "2")
    assert (found.user, found.password, found.options) == ("ann", "p@ss:/#", {"prefix": "x+y"})
    assert found.hosts == [("a", 1), ("::1", None), ("b", None)]
    assert "p@ss" not in found.shown + repr(found)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://ann:s3cret/more@localhost/x", "write / as %2F"),
        ("postgresql://ann:s3cret?@localhost/x", "write / as %2F"),
        ("postgresql://ann:s3cret/x", "not of the form"),
        ("postgresql:/ann:s3cret@localhost/x", "neither a path nor a URL"),
        ("jdbc:postgresql://localhost/x?password=s3cret", "neither a path nor a URL"),
        ("host=localhost password=s3cret", "neither a path nor a URL"),
        ("postgresql://ann:s3cret@127.0.0.1/x?colour=red", 'invalid connection option "colour"'),
        ("mysql://ann:s3cret@127.0.0.1/x?colour=red", "unknown option 'colour'"),
        ("mysql://ann:s3cret@127.0.0.1", "must name one host and a database"),
        ("mysql://ann:s3cret@127.0.0.1/x?ssl-ca=none.pem", "Cannot read the TLS files"),
        ("postgresql://127.0.0.1/x;password=s3cret", "out of its place"),
        ("postgresql://127.0.0.1/x&password=s3cret", "out of its place"),
        ("postgresql://127.0.0.1/x?sslmode=require;password=s3cret", "out of its place"),
        ("redis://127.0.0.1,password=s3cret", "out of its place"),
        ("127.0.0.1:6379,password=s3cret", "neither a path nor a URL"),
        ("redis+sentinel://:s3cret@127.0.0.1", "does not know +sentinel"),
        ("redis://:s3cret@127.0.0.1/zero", "must be a number"),
        ("redis://:s3cret@127.0.0.1?prefix=a*", "only letters"),
        ("accumulo://ann:s3cret@127.0.0.1", "zookeeper:2181/instance"),
        ("accumulo://ann@127.0.0.1/x", "needs a user and a password"),
        ("accumulo://ann:s3cret@127.0.0.1/x?table=a-b", "only letters"),
        ("accumulo://ann:s3cret@127.0.0.1/x?timeout=0", "whole number of seconds"),
        ("accumulo://ann:s3cret@127.0.0.1/x?prefix=a", "unknown option 'prefix'"),
    ],
)
def test_a_mistyped_url_is_not_repeated(cli, url, message):
    assert message in failure(cli, "curator.db", url)


@pytest.mark.parametrize(
    ("scheme", "driver", "extra"),
    [
        ("postgres", "psycopg", "postgresql"),
        ("mariadb", "pymysql", "mysql"),
        ("redis", "valkey", "valkey"),
        ("accumulo", "jpype", "accumulo"),
    ],
)
def test_a_missing_driver_names_its_extra(cli, monkeypatch, scheme, driver, extra):
    for name in list(sys.modules):
        if name.startswith((f"curator.store.{extra}", f"curator.store.sql.dialects.{extra}")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, driver, None)
    assert f"pip install '.[{extra}]'" in failure(cli, f"{scheme}://ann:s3cret@127.0.0.1/x", None)


@on_servers()
def test_every_usual_scheme_opens_the_same_store(servers, backend):
    urls = servers.urls(backend)
    with connect(*urls) as db:
        db.graph.add([Entity("e")])
    for scheme in SCHEMES[backend]:
        same = (
            url and url.replace(url.partition("//")[0], f"{scheme}:")
            if url and "//" in url
            else url
            for url in urls
        )
        with connect(*same, create=False) as db:
            assert db.graph.vertex("e")


@on_servers()
def test_a_wrong_password_or_port_gives_one_line(cli, servers, backend):
    url, port = servers[backend].new_url(), servers[backend].port
    said = failure(cli, "curator.db", url.replace("s3cret", "s3cret2"))
    assert "password" in said
    assert f"127.0.0.1:{port}" in said
    assert "refused" in failure(cli, "curator.db", url.replace(str(port), str(free_port())))


@needs_server("valkey")
def test_the_demo_suggests_commands_with_no_password(cli, servers, monkeypatch):
    monkeypatch.setenv("CURATOR_DB", "from-the-environment.db")
    said = cli("demo", "--no-serve", "--graph", servers["valkey"].new_url()).output
    assert ("s3cret" in said, "--db" in said, ":PASSWORD@127" in said) == (False, False, True)
    assert masked("postgres://h/x?password=s3cret&a=b") == "postgres://h/x?password=PASSWORD&a=b"


@on_servers()
def test_reading_makes_no_store(cli, db, servers, backend):
    url = servers[backend].new_url()
    for _ in range(2):
        assert "holds no Curator" in cli("stats", "--graph", url, status=1).stderr


@needs_server("valkey")
def test_a_graph_store_cannot_keep_logs(cli, servers):
    assert "not the logs" in failure(cli, servers["valkey"].new_url(), None)


def with_certificate(server):
    """Returns the file of the authority that vouches for 127.0.0.1."""
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.private_key_and_cert_chain_pem.write_to_path(server.folder / "own.pem")
    authority.cert_pem.write_to_path("ca.pem")
    return "ca.pem"


@needs_server("valkey")
@pytest.mark.parametrize("is_cluster", [False, True])
def test_tls_to_valkey_checks_the_certificate_and_the_name(is_cluster):
    port = free_port()
    settings = ["--tls-port", port, "--tls-cert-file", "own.pem", "--tls-key-file", "own.pem"]
    settings += ["--tls-auth-clients", "no", "--bind", "127.0.0.1", "127.0.0.2"]
    if is_cluster:
        settings += [
            "--cluster-enabled",
            "yes",
            "--cluster-port",
            free_port(),
            "--tls-cluster",
            "yes",
        ]
        settings += ["--tls-ca-cert-file", "own.pem", "--cluster-announce-ip", "127.0.0.1"]
    server = Valkey(*settings)
    trusted = f"?ssl_ca_certs={with_certificate(server)}"
    start = f"rediss{'+cluster' * is_cluster}://:{quote(PASSWORD, safe='')}@"
    with server:
        if is_cluster:
            server.run("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            server.wait_until_whole()
        with connect("curator.db", f"{start}127.0.0.1:{port}{trusted}") as db:
            db.graph.add([Entity("e")])
            assert db.graph.vertex("e")
        for place in (f"127.0.0.1:{port}", f"127.0.0.2:{port}{trusted}"):
            with pytest.raises(StoreError, match="certificate verify failed"):
                connect("curator.db", start + place)


@needs_server("mariadb")
def test_tls_to_mariadb_checks_the_certificate_and_the_name():
    server = Mariadb()
    trusted = f"?ssl-ca={with_certificate(server)}"
    server.options = [f"ssl-{part}={server.folder}/own.pem" for part in ("cert", "key")]
    with server:
        url = server.new_url()
        server.sql("ALTER USER curator REQUIRE SSL")
        misnamed = url.replace("127.0.0.1", "localhost") + trusted
        for good in (url, url + trusted, f"{misnamed}&ssl-mode=VERIFY_CA"):
            connect(good).close()
        for bad in (misnamed, f"{url}?ssl-mode=VERIFY_CA"):
            with pytest.raises(StoreError, match="certificate verify failed"):
                connect(bad)
        with pytest.raises(StoreError, match="Access denied"):
            connect(f"{url}?ssl-mode=DISABLED")
