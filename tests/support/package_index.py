"""A package index on loopback, with made-up packages. It chooses between HTML and JSON as PyPI does."""

import base64
import io
import json
import re
import tarfile
from zipfile import ZipFile

from tests.support.sites import LoopbackSite, Reply

JSON = "application/vnd.pypi.simple.v1+json"
# PyPI gives the first of these among those that the client ranks highest.
_OFFERS = ("text/html", "application/vnd.pypi.simple.v1+html", JSON)


class PackageIndex(LoopbackSite):
    """`refusals` maps the beginning of a path to the status that it gets."""

    def __init__(self, *, login=None, offers=_OFFERS, **details):
        super().__init__(**details)
        self.login, self.offers, self.projects, self.refusals = login, offers, {}, {}
        self.simple = self.url("/simple")

    def add_wheel(self, name, version, files=None, requires=(), uploaded="2024-05-01T23:30:00Z"):
        stem, wheel = f"{name.replace('-', '_')}-{version}", io.BytesIO()
        needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
        with ZipFile(wheel, "w") as contents:
            for path, content in {
                f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
                f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                f"{stem}.dist-info/RECORD": "",
                **(files or {}),
            }.items():
                contents.writestr(path, content)
        self._add(name, f"{stem}-py3-none-any.whl", wheel.getvalue(), uploaded)

    def add_source(self, name, version, build_code, build_requires=()):
        stem, archive = f"{name.replace('-', '_')}-{version}", io.BytesIO()
        system = f'[build-system]\nrequires = {list(build_requires)}\nbuild-backend = "build"\nbackend-path = ["."]\n'
        with tarfile.open(fileobj=archive, mode="w:gz") as contents:
            for path, content in {"pyproject.toml": system, "build.py": build_code}.items():
                member = tarfile.TarInfo(f"{stem}/{path}")
                member.size = len(content)
                contents.addfile(member, io.BytesIO(content.encode()))
        self._add(name, f"{stem}.tar.gz", archive.getvalue(), "2024-05-01T23:30:00Z")

    def _add(self, project, filename, content, uploaded):
        self.pages[f"/files/{filename}"] = Reply(content, content_type="application/octet-stream")
        file = {"filename": filename, "url": f"/files/{filename}", "hashes": {}, "upload-time": uploaded}
        self.projects.setdefault(project, []).append(file)

    def json_page(self, project):
        return json.dumps({"meta": {"api-version": "1.0"}, "name": project, "files": self.projects[project]})

    def reply_to(self, method, target, headers):
        reply, headers = super().reply_to(method, target, headers), {k.lower(): v for k, v in headers.items()}
        if self.login and headers.get("authorization") != f"Basic {base64.b64encode(self.login.encode()).decode()}":
            return Reply(status=401)
        if refused := [status for path, status in self.refusals.items() if target.startswith(path)]:
            return Reply(status=refused[0])
        if (project := target.strip("/").rpartition("/")[2]) not in self.projects:
            return reply
        ranks = {kind: float(q or 1) for kind, q in re.findall(r"([\w./+]+)(?:;q=([\d.]+))?", headers["accept"])}
        if (kind := max(self.offers, key=lambda offer: ranks.get(offer, 0))) == JSON:
            return Reply(self.json_page(project), content_type=JSON)
        links = (f'<a href="{file["url"]}">{file["filename"]}</a>' for file in self.projects[project])
        return Reply("".join(links), content_type=kind)
