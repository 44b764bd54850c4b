import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from harness.collector.job import StopReason


@pytest.fixture
def pem(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=loopback")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    path = tmp_path / "loopback.pem"
    path.write_bytes(
        certificate.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    return path


@pytest.fixture
def site(serve, pem):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    site = serve(tls=tls)
    site.serve_recipes(["/soup"])
    return site


def test_a_bare_host_tries_https_first(site, collect, records, pem, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    assert collect(site, f"127.0.0.1:{site.port}").recipes == 1
    assert all(record.url.startswith("https://") for record in records())


def test_an_unknown_certificate_is_refused(site, collect):
    tally = collect(site)
    assert (tally.ending, site.paths) == (StopReason.UNREACHABLE, [])
    assert "certificate" in tally.detail
