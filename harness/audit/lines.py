"""`audit.jsonl`: one line for each address of the index."""

from collections.abc import Iterator
from typing import Any

from harness.audit.batches import AddressGroup
from harness.judge.causes import describe, group_causes, is_fault
from harness.page import recognition
from harness.records.content import fingerprint
from harness.records.parsing import Environment
from harness.report.pages import PageResult, absent_page, page_facts, result_of
from harness.steps.judging import verdicts_of
from harness.steps.workspace import Workspace, check_rules


def name_of_audit(work: Workspace, environment: Environment) -> str:
    """Hash all the settings that decide an audit's lines. A run resumes an unfinished audit of the same name."""
    content, team = work.content, work.team
    source = content.source.kind, content.source.place, content.source.user_agent, content.source.accept_encoding
    pages = source, str(content.day) if content.day_is_named else "", content.look_back, content.shard
    code = environment.name, environment.id, dict(environment.host_ids), work.limits
    rules = check_rules(), recognition.VERSION, sorted(team.counted), [each[:3] for each in team.accepted]
    return fingerprint(str(team.index and team.index.path.resolve()), pages, code, rules)


def lines_of(work: Workspace, environment: Environment, group: AddressGroup) -> Iterator[dict[str, Any]]:
    """Judge a group of addresses, and yield a line for each. One whose page has not been parsed yet gets none."""
    is_supported = group.recipes.host in environment.scrapers
    verdicts = verdicts_of(work, environment, group.recipes) if is_supported else {}
    by_page = {verdict.page.page_id: verdict for verdict in verdicts.values()}
    version = environment.name if environment.release else "checkout"  # Its path may be private.
    for host, indexed, page, source in group.indexed_pages:
        line = {"indexed": indexed, "host": host, **(page_facts(page) if page else absent_page(indexed))}
        line |= {"source": source, "supported": is_supported, "faults": [], "results": {}}
        if page and (verdict := by_page.get(page.page_id)):
            result = PageResult(result_of(verdict, work.team.counted), verdict.measured_with or "")
            line["results"] = {version: result.under(environment.name if environment.release else "")}
            line["faults"] = [describe(cause) for cause in group_causes({0: verdict}) if is_fault(cause)]
        elif page and is_supported and page.page_id in group.recipes.to_parse:
            continue
        yield line
