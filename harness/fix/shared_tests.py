"""The faults of shared code that `fix` meets: which hosts have each, and a failing test for upstream's suite."""

import json
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from harness.errors import TardirError
from harness.judge.causes import Cause, call_of, group_causes
from harness.records.checks import Call
from harness.records.parsing import Environment
from harness.releases.launching import probe_variables
from harness.steps.judging import detail_of, verdicts_of
from harness.steps.workspace import HostSample, Workspace

Calls = Mapping[str, Mapping[str, Call]]  # by function, and then by host
_IMPORTS = {
    "_utils.py": "from recipe_scrapers._utils import {}",
    "_schemaorg.py": "from recipe_scrapers._schemaorg import SchemaOrg",
}
# Its calls are tardir's own words around literals.
_TRY_CALLS = """
import json, sys
sys.path[:0] = filter(None, [sys.argv[1]])
def fails(imports, code, right):
    try:
        exec(imports, names := {})
    except ImportError:
        return False
    try:
        return eval(code, names) != right
    except Exception:
        return True
print(json.dumps([fails(*call) for call in json.load(sys.stdin)]))
"""
_MOST_TESTS = 12


def shared_faults(work: Workspace, environment: Environment, samples: Iterable[HostSample]) -> Calls:
    """Gather the calls of these samples, and of the chart's other hosts if it rests on the same release."""
    causes: dict[str, list[Cause]] = {}
    for history in work.histories(work.store.hosts()):
        if history.latest.version == environment.name and (
            detail := detail_of(work.store, history.host, history.latest)
        ):
            causes[history.host] = [cause for cause in detail["causes"] if call_of(cause)]
    causes |= {sample.host: group_causes(verdicts_of(work, environment, sample)) for sample in samples}
    calls: dict[str, dict[str, Call]] = {}
    for host, cause in ((host, cause) for host, own in causes.items() for cause in own if cause["loss"]):
        if call := call_of(cause):
            calls.setdefault(call.where, {}).setdefault(host, call)
    return calls


def failing_tests(environment: Environment, calls: Calls, folder: Path) -> Iterator[tuple[str, Path, str]]:
    """Yield each function with a file of tests for `tests/library/`. A call is in it only if it fails when run."""
    import black  # slow to import

    for where, by_host in calls.items():
        module, _, function = where.partition(":")
        imports = _IMPORTS[module].format(function)
        distinct = list({call.code: (host, call) for host, call in by_host.items()}.values())[:_MOST_TESTS]
        command = [str(environment.python), "-B", "-c", _TRY_CALLS, environment.checkout or ""]
        asked = json.dumps([[imports, call.code, call.right] for _, call in distinct])
        done = subprocess.run(command, input=asked, capture_output=True, text=True, env=probe_variables(), check=False)
        if done.returncode:
            raise TardirError(f"cannot run {function}() of {environment.title}: {done.stderr.strip()[-200:]}")
        tests = [
            f"    def test_as_on_{''.join(c if c.isalnum() else '_' for c in host)}(self):\n"
            f"        self.assertEqual({call.right!r}, {call.code})\n"
            for (host, call), fails in zip(distinct, json.loads(done.stdout.splitlines()[-1]), strict=True)
            if fails
        ]
        name = function if module == "_utils.py" else f"schemaorg_{function}"
        head = f"import unittest\n\n{imports}\n\n\nclass Test{name.title().replace('_', '')}(unittest.TestCase):\n"
        if tests:
            yield where, folder / f"test_{name}.py", black.format_str(head + "\n".join(tests), mode=black.Mode())
