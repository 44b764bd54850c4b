"""A real squid on loopback, set up as a crawler's cache, and sites behind it that count who calls. Tests use it too."""

import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from harness.services.ports import LOOPBACK, free_ports, is_listening

BUMP_ALL = "ssl_bump bump all"
_CONFIGURATION = """
http_port 127.0.0.1:{port} {tls}
sslcrtd_program /usr/lib/squid/security_file_certgen
sslcrtd_children 1
tls_outgoing_options cafile={folder}/sites.pem
{rules}
http_access allow all
offline_mode on
refresh_pattern . 525600 100% 525600 override-expire override-lastmod ignore-no-store ignore-private
request_header_access Cache-Control deny all
cache_mem 128 MB
maximum_object_size_in_memory 4 MB

# It can reach the made-up sites alone, and looks up no name.
hosts_file {folder}/hosts
acl sites dstdomain -n {hosts}
never_direct deny sites
never_direct allow all
dns_nameservers 127.0.0.1

visible_hostname crawler-cache
pid_filename none
access_log none
cache_log {folder}/cache.log
pinger_enable off
"""


class Page(NamedTuple):
    """What a site answers for a path."""

    body: bytes
    status: int = 200
    headers: Mapping[str, str] = {}


class Sites(ThreadingHTTPServer):
    """One server that plays every host, in http and in https."""

    def __init__(self, hosts: Sequence[str], folder: Path) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.hosts, self.pages = hosts, dict[str, Page]()
        self.connections = self.requests = 0
        self.certificate = write_certificate(folder / "sites.pem", hosts)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(self.certificate)

    def url(self, host: str, path: str, scheme: str = "https") -> str:
        """Give the address of a path."""
        return f"{scheme}://{host}:{self.server_port}{path}"

    def finish_request(self, request: socket.socket, client_address: object) -> None:  # type: ignore[override]
        """Count a connection, and answer it in TLS if it begins with a handshake."""
        self.connections += 1
        with suppress(OSError):
            is_tls = request.recv(1, socket.MSG_PEEK) == b"\x16"
            with self._tls.wrap_socket(request, server_side=True) if is_tls else request as connection:
                _Handler(connection, client_address, self)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Sites

    def do_GET(self) -> None:
        self.server.requests += 1
        page = self.server.pages.get(self.path, Page(b"", 404))
        self.send_response_only(page.status)
        usual = {"Date": self.date_time_string(), "Content-Type": "text/html", "Content-Length": str(len(page.body))}
        for name, value in {**usual, **page.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(page.body)

    def do_HEAD(self) -> None:
        self.do_GET()


class Proxy(NamedTuple):
    """A running squid."""

    url: str
    certificate: Path  # of its authority

    def crawl(self, addresses: Sequence[str], headers: Mapping[str, str] | None = None) -> None:
        """Fetch addresses through it, as a crawler that uses requests does."""
        with requests.Session() as session:
            session.trust_env, session.verify = False, str(self.certificate)
            session.proxies = {"http": self.url, "https": self.url}
            session.headers.update({"Accept-Encoding": "gzip, deflate", **(headers or {})})
            for address in addresses:
                session.get(address, timeout=10)


def write_certificate(path: Path, hosts: Sequence[str]) -> Path:
    """Write a certificate that signs itself and may sign others, with its key."""
    key, now, day = rsa.generate_private_key(65537, 2048), datetime.now(UTC), timedelta(days=1)
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(certificate.public_bytes(Encoding.PEM) + private)
    return path


@contextmanager
def running_sites(hosts: Sequence[str], folder: Path) -> Iterator[Sites]:
    """Serve the sites during the block."""
    with Sites(hosts, folder) as sites:
        threading.Thread(target=sites.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield sites
        finally:
            sites.shutdown()


@contextmanager
def running_squid(sites: Sites, rules: str = BUMP_ALL) -> Iterator[Proxy]:
    """Run a squid with further rules. Without one for `ssl_bump`, it only tunnels TLS."""
    with tempfile.TemporaryDirectory(prefix="tardir-squid-") as name:
        folder, [port] = Path(name), free_ports(0)
        authority = write_certificate(folder / "authority.pem", ["crawler-cache"])
        (folder / "sites.pem").write_bytes(sites.certificate.read_bytes())
        (folder / "hosts").write_text("".join(f"{LOOPBACK} {host}\n" for host in sites.hosts))
        tls = f"ssl-bump tls-cert={authority} generate-host-certificates=on" if "ssl_bump" in rules else ""
        text = _CONFIGURATION.format(port=port, tls=tls, folder=folder, rules=rules, hosts=" ".join(sites.hosts))
        (folder / "squid.conf").write_text(text)
        (log := folder / "cache.log").touch()
        # Started by root, squid becomes another user.
        folder.chmod(0o755)
        log.chmod(0o666)
        command = ["/usr/sbin/squid", "-N", "-n", f"tardir{port}", "-f", str(folder / "squid.conf")]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                deadline = time.monotonic() + 60
                while not is_listening(port):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"squid did not start: {log.read_text()}")
                    time.sleep(0.05)
                yield Proxy(f"http://{LOOPBACK}:{port}", authority)
            finally:
                process.kill()  # Asked to stop, it takes seconds.
                for segment in Path("/dev/shm").glob(f"tardir{port}-*"):
                    segment.unlink()
