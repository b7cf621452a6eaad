#!/usr/bin/env python3
"""Tries std::http's server with curl and http.client, and its client with http.server, TLS and a proxy."""

import http.client
import json
import os
import random
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import driver
from peers import Proxy, Server, Site, certificate, seen

HERE = Path(__file__).parent
METHODS = ["GET", "POST", "PUT", "DELETE"]
SIZES = [0, 1, 100, 100, 16_384, 16_385, 200_000]
REFUSED = "PermissionDenied The server's certificate is refused:"


def word(rng: random.Random) -> str:
    return "".join(rng.choices("abcXYZ09 %+&=?#;:@\"'\\<é€🦕", k=rng.randrange(1, 9)))


@contextmanager
def serving(session: driver.Session, source: str) -> Iterator[tuple[str, int]]:
    """Gives the address and the process of a server, which must end well when it is told to."""
    command = session.build(HERE / source).command
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()
        log = server.communicate(timeout=60)[1]
        surprises = [line for line in log.splitlines() if "as asked" not in line and "Too many open files" not in line]
        session.expect("how the server ends", ours=(server.returncode, surprises), theirs=(0, []))


def with_python(session: driver.Session, address: str) -> None:
    rng, connection, peers = session.rng, http.client.HTTPConnection(address, timeout=60), set()
    for _ in range(session.count):
        method, path = rng.choice([*METHODS, "HEAD"]), f"/{word(rng)}/{word(rng)}"
        query = {word(rng): word(rng) for _ in range(rng.randrange(3))}
        body, note = rng.randbytes(rng.choice(SIZES)), word(rng).strip()
        sent: bytes | list[bytes] = body if rng.random() < 0.5 else [body[:7], body[7:]]  # A list goes in chunks.
        connection.request(method, f"{quote(path)}?{urlencode(query)}", sent, {"X-Note": note.encode().decode("latin-1")})
        response = connection.getresponse()
        ours = json.loads(unquote(response.headers["X-Seen"])), response.headers["Content-Length"], response.read()
        theirs = [method, path, query, note], str(len(body)), b"" if method == "HEAD" else body
        session.expect((method, path), ours=ours, theirs=theirs)
        peers.add(response.headers["X-Peer"])
    session.expect("connections to the server", ours=len(peers), theirs=1)
    connection.close()


def with_curl(session: driver.Session, address: str) -> None:
    def curl(path: str, *options: str, given: bytes = b"") -> bytes:
        command = ["curl", "--disable", "--silent", "--show-error", "--noproxy", "*", "--max-time", "60", *options]
        return driver.call([*command, f"http://{address}{path}"], session.work, given)

    body = session.rng.randbytes(300_000)
    expecting = ["--header", "Expect: 100-continue", "--expect100-timeout", "600"]
    for path in ["/", "/parts"]:
        for options in [["--http1.1"], ["--http1.0"], ["--http2"], ["--header", "Transfer-Encoding: chunked"], expecting]:
            session.expect(("curl", path, options), ours=curl(path, "--data-binary", "@-", *options, given=body), theirs=body)
    status = ["--output", os.devnull, "--write-out", "%{http_code}"]
    session.expect("curl --head", ours=curl("/parts", "--head", *status), theirs=b"200")
    session.expect("a panic", ours=curl("/panic", *status), theirs=b"500")
    for options in [expecting, ["--header", "Expect:"]]:
        session.expect("too much", ours=curl("/", "--data-binary", "@-", *status, *options, given=body * 60), theirs=b"413")


def with_few_descriptors(session: driver.Session, address: str, process: int) -> None:
    """Clients that stay idle take every descriptor, and those that follow are still served."""
    room = len(os.listdir(f"/proc/{process}/fd")) + 20
    resource.prlimit(process, resource.RLIMIT_NOFILE, (room, room))
    connections = [http.client.HTTPConnection(address, timeout=10) for _ in range(35)]
    for connection in connections:
        connection.request("POST", "/", b"tea")
    for connection in connections:
        session.expect("with no descriptors", ours=connection.getresponse().read(), theirs=b"tea")
    for connection in connections:
        connection.close()


def case(url: str, answer: str, method: str = "GET", body: str = "", trust: Path | None = None, **headers: str) -> driver.Case:
    asked = {"method": method, "url": url, "headers": headers, "body": body, "certificates": trust and str(trust)}
    return driver.Case(json.dumps(asked), answer)


def exchanges(session: driver.Session, origins: list[str], issuer: Path) -> Iterator[driver.Case]:
    rng = session.rng
    for _ in range(session.count):
        method, body = rng.choice(METHODS), word(rng) * (rng.choice(SIZES) // 8)
        target = f"/{quote(word(rng))}?framing={rng.choice(['length', 'chunks', 'close'])}"
        yield case(rng.choice(origins) + target, f"200 {seen(method, target, body)}", method, body, issuer)


def redirects(origins: list[str], issuer: Path) -> Iterator[driver.Case]:
    for status in [301, 302, 303, 307, 308]:
        for origin in origins:
            url = f"{origins[0]}/?{urlencode({'status': status, 'location': f'{origin}/end'})}"
            method, body = ("POST", "tea") if status >= 307 else ("GET", "")
            answer = seen(method, "/end", body, *(["secret", "a=b"] if origin == origins[0] else []))
            yield case(url, f"200 {answer}", "POST", "tea", issuer, Authorization="secret", Cookie="a=b")


def client(session: driver.Session) -> None:
    program, work = session.build(HERE / "client.dino"), session.work
    issuer, stranger = certificate(work / "issuer.pem"), certificate(work / "stranger.pem")
    plain, proxy = Server(Site), Server(Proxy)
    secure = Server(Site, certificate(work / "right.pem", "DNS:localhost,IP:127.0.0.1", issuer))
    misnamed = Server(Site, certificate(work / "wrong.pem", "DNS:other.test,IP:127.0.0.2", issuer))
    http_url, https_url = f"http://127.0.0.1:{plain.port}", f"https://localhost:{secure.port}"
    origins, root = [http_url, f"http://localhost:{plain.port}", https_url, f"https://127.0.0.1:{secure.port}"], f"200 {seen('GET', '/')}"

    session.compare(program, [case(http_url, root), case(https_url, root)] * 5, env={"SSL_CERT_FILE": str(issuer)})
    session.expect("connections of the client", ours=(plain.connections, secure.connections), theirs=(1, 1))
    session.compare(program, [*exchanges(session, origins, issuer), *redirects(origins, issuer)])
    session.compare(program, [case(https_url, root, trust=issuer)] * 2, env={"DINO_GC_STRESS": "1"})
    unknown = f"{REFUSED} unable to get local issuer certificate"
    refusals = [
        case(https_url, root, trust=issuer),
        case(https_url, unknown),
        case(https_url, unknown, trust=stranger),
        case(f"https://localhost:{misnamed.port}", f"{REFUSED} hostname mismatch", trust=issuer),
        case(f"https://127.0.0.1:{misnamed.port}", f"{REFUSED} IP address mismatch", trust=issuer),
    ]
    session.compare(program, refusals)
    at_once = [*islice(exchanges(session, origins, issuer), 100), *redirects(origins, issuer), *refusals]
    session.compare(session.build(HERE / "parallel_client.dino"), at_once, env={"DINO_THREADS": "3"})

    address = f"127.0.0.1:{proxy.port}"
    known, proxied = f"http://me:p%40ss@{address}", f"200 {seen('GET', f'{http_url}/')}"
    settings = [
        ({"http_proxy": address}, case(http_url, proxied)),
        ({"ALL_PROXY": address, "no_proxy": "localhost, 0.0.1,127.0.0.1:1,10.0.0.0/8"}, case(http_url, proxied)),
        ({"HTTP_PROXY": known}, case(http_url, f"200 {seen('GET', f'{http_url}/', '', 'Basic bWU6cEBzcw==')}")),
        ({"HTTP_PROXY": address, "REQUEST_METHOD": "GET"}, case(http_url, root)),
        ({"https_proxy": address}, case(http_url, root)),
        *(({"http_proxy": address, "NO_PROXY": hosts}, case(http_url, root)) for hosts in ["*", "a, 127.0.0.1", "127.0.0.0/8"]),
        ({"https_proxy": address, "no_proxy": ".LocalHost"}, case(https_url, root, trust=issuer)),
        ({"https_proxy": known}, case(https_url, root, "GET", "", issuer, **{"Proxy-Authorization": "secret"})),
        ({"https_proxy": known}, case(https_url, unknown, trust=stranger)),
        ({"https_proxy": address, "no_proxy": "host"}, case(https_url, f"Refused The proxy {address}: 407 Proxy Authentication Required")),
        ({"all_proxy": f"socks5://{address}"}, case(http_url, "Invalid all_proxy must have the form http://host:port")),
    ]
    for variables, asked in settings:
        session.compare(program, [asked], env=variables)


def check(session: driver.Session) -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    client(session)
    for source in ["server.dino", "parallel_server.dino"]:
        with serving(session, source) as (address, process):
            with_python(session, address)
            with_curl(session, address)
            with_few_descriptors(session, address, process)


if __name__ == "__main__":
    driver.main(__doc__, check, default_count=100)
