"""What is uv's reaches uv: with the real nox and uv, on indexes of made-up packages."""

import ssl
import subprocess
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from uv import find_uv_bin

from harness.errors import TardirError
from harness.releases.catalog import known_releases
from harness.releases.uv_settings import variables_for_uv
from harness.releases.virtualenvs import CannotInstallError, install

OVERRIDE = 'override-dependencies = ["recipe-scrapers==9"]\n'


@pytest.fixture
def tls(tmp_path):
    """A server's context, with a certificate from the made-up authority in `authority.pem`."""
    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), timedelta(days=1)
    authority, server = map(x509.Name.from_rfc4514_string, ("CN=company", "CN=index"))

    def certificate(name, *extensions):
        builder = x509.CertificateBuilder(authority, name, key.public_key(), 1, now - day, now + day)
        for extension in (*extensions, x509.SubjectKeyIdentifier.from_public_key(key.public_key())):
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM)

    signs = x509.KeyUsage(*[False] * 5, True, False, False, False)
    (tmp_path / "authority.pem").write_bytes(certificate(authority, x509.BasicConstraints(True, None), signs))
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    own = certificate(server, address, x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key()))
    (tmp_path / "index.pem").write_bytes(own + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "index.pem")
    return context


@pytest.mark.parametrize("withheld", ["", OVERRIDE])
def test_behind_a_company_s_proxy_index_and_authority(withheld, serve_index, tls, monkeypatch, tmp_path):
    origin, proxy, folder = serve_index(), serve_index(tls=tls), tmp_path / "envs/release"
    proxy.add_wheel("recipe-scrapers", "1.0", {"library.py": ""})
    Path("uv.toml").write_text(f"""{withheld}
        compile-bytecode = true  # tardir has never heard of it
        [[index]]
        name = "origin"
        url = "{origin.simple}"
        artifact-base-url = "{origin.url("/files")}"
        default = true
        [[proxy-index]]
        name = "office"
        url = "{proxy.simple}"
        artifact-base-url = "{proxy.url("/files")}"
        proxy-for = "origin"
    """)
    with pytest.raises(TardirError, match="SSLError"):
        known_releases()
    with pytest.raises(CannotInstallError, match="certificate"):
        install(folder, ["recipe-scrapers==1.0"], "it")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    assert [release.version for release in known_releases()] == ["1.0"]
    install(folder, ["recipe-scrapers==1.0"], "it")
    assert list(folder.rglob("library.*.pyc"))
    assert not origin.log


def test_uv_joins_the_copies_as_it_would_the_files(serve_index, tmp_path):
    (tmp_path / "user/uv/uv.toml").write_text(OVERRIDE + 'tls-ca-store = ["system"]')
    (tmp_path / "system/uv/uv.toml").write_text(OVERRIDE + 'tls-ca-store = ["bundled"]')
    (tmp_path / "user/git").write_text("another program's")
    variables = variables_for_uv(tmp_path / "private")
    shown = subprocess.check_output([find_uv_bin(), "pip", "install", "--show-settings", "x"], env=variables, text=True)
    assert "stores: System," in shown
    assert "recipe-scrapers" not in shown
    assert Path(variables["XDG_CONFIG_HOME"], "git").read_text() == "another program's"
