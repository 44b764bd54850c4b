"""The faults of shared code that `fix` meets: which hosts have each, and a failing test for upstream's suite.

Such a fault is described by a *call*: the smallest call of a library function that goes wrong, with its right result.
"""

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

CallsByFunction = Mapping[str, Mapping[str, Call]]  # {function: {host: the call that goes wrong}}
_IMPORTS = {
    "_utils.py": "from recipe_scrapers._utils import {}",
    "_schemaorg.py": "from recipe_scrapers._schemaorg import SchemaOrg",
}
# A script for the release's Python, which says of each call whether it fails. `eval` is safe here: tardir wrote the
# calls, and text from a page is in them only as literals.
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


def shared_faults(work: Workspace, environment: Environment, samples: Iterable[HostSample]) -> CallsByFunction:
    """Gather the wrong calls of `samples`, and of the other stored hosts that were checked with this release."""
    causes: dict[str, list[Cause]] = {}
    for history in work.histories(work.store.hosts()):
        if history.latest.version != environment.name:
            continue
        if detail := detail_of(work.store, history.host, history.latest):
            causes[history.host] = [cause for cause in detail["causes"] if call_of(cause)]
    causes |= {sample.host: group_causes(verdicts_of(work, environment, sample)) for sample in samples}
    calls: dict[str, dict[str, Call]] = {}
    for host, of_host in causes.items():
        for cause in of_host:
            if cause["loss"] and (call := call_of(cause)):
                calls.setdefault(call.where, {}).setdefault(host, call)
    return calls


def failing_tests(environment: Environment, calls: CallsByFunction, folder: Path) -> Iterator[tuple[str, Path, str]]:
    """Yield each function with a file of tests for `tests/library/`. A call is in it only if it fails when run."""
    import black  # slow to import

    for where, by_host in calls.items():
        module, _, function = where.partition(":")
        imports = _IMPORTS[module].format(function)
        distinct = list({call.code: (host, call) for host, call in by_host.items()}.values())[:_MOST_TESTS]
        failing = _which_fail(environment, function, imports, [call for _, call in distinct])
        tests = [_test_method(host, call) for (host, call), fails in zip(distinct, failing, strict=True) if fails]
        name = function if module == "_utils.py" else f"schemaorg_{function}"
        head = f"import unittest\n\n{imports}\n\n\nclass Test{name.title().replace('_', '')}(unittest.TestCase):\n"
        if tests:
            yield where, folder / f"test_{name}.py", black.format_str(head + "\n".join(tests), mode=black.Mode())


def _which_fail(environment: Environment, function: str, imports: str, calls: Iterable[Call]) -> list[bool]:
    """Run calls of one function with the release, and say of each whether it raises or gives a wrong result."""
    command = [str(environment.python), "-B", "-c", _TRY_CALLS, environment.checkout or ""]
    asked = json.dumps([[imports, call.code, call.right] for call in calls])
    done = subprocess.run(command, input=asked, capture_output=True, text=True, env=probe_variables(), check=False)
    if done.returncode:
        raise TardirError(f"cannot run {function}() of {environment.title}: {done.stderr.strip()[-200:]}")
    failing: list[bool] = json.loads(done.stdout.splitlines()[-1])
    return failing


def _test_method(host: str, call: Call) -> str:
    name = "".join(character if character.isalnum() else "_" for character in host)
    return f"    def test_as_on_{name}(self):\n        self.assertEqual({call.right!r}, {call.code})\n"
