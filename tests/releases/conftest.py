import os
from contextlib import ExitStack

import pytest

from tests.support.package_index import PackageIndex


@pytest.fixture
def serve_index(tmp_path, monkeypatch):
    """Starts indexes, for a tardir and a uv that know nothing of this machine's settings."""
    for name in list(os.environ):
        if (
            name.startswith(("UV_", "SSL_CERT_"))
            or name.lower().endswith(("_proxy", "_ca_bundle"))
            or name == "TARDIR_RELEASE_LIST"
        ):
            monkeypatch.delenv(name)
    folders = {"XDG_CONFIG_HOME": "user", "XDG_CONFIG_DIRS": "system", "UV_CACHE_DIR": "uv", "TARDIR_ENV_DIR": "envs"}
    for name, folder in folders.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    for folder in ("project/inner", "user/uv", "system/uv"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "system/uv/uv.toml").touch()
    monkeypatch.chdir(tmp_path / "project/inner")
    with ExitStack() as stack:
        yield lambda **details: stack.enter_context(PackageIndex(**details))
