"""Tab completion in the shell, through argcomplete."""

import argparse
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from harness.commands import config, options
from harness.errors import UsageError
from harness.records.outcomes import OPTIONAL

SHELLS = ("bash", "zsh", "fish")


def typed_words() -> list[str] | None:
    """Give the words after `tardir` on the line that the shell wants completed, or None if it wants nothing."""
    return os.environ.get("COMP_LINE", "").split()[1:] if "_ARGCOMPLETE" in os.environ else None


def shell_code(shell: str) -> str:
    """Give the code that teaches a shell to ask tardir."""
    from argcomplete.shell_integration import shellcode

    return shellcode(["tardir"], shell=shell)


def complete(
    parser: argparse.ArgumentParser, command: argparse.ArgumentParser | None, all_actions: Callable[[], config.Actions]
) -> None:
    """Answer the shell, and end the process."""
    import argcomplete

    def hosts(parsed_args: argparse.Namespace, **_: Any) -> list[str]:
        """List the hosts of `tardir.toml`, and those that have cached pages."""
        settings = {}
        with suppress(UsageError):
            settings = {name: setting.value for name, setting in config.read_settings(all_actions).items()}
        folders = parsed_args.data_dir, settings.get("data_dir", parsed_args.data_dir)
        cached = (path.name for folder in folders for path in folder.glob("pages/*"))
        return sorted({*(settings.get("host") or ()), *cached})

    completers: dict[object, object] = {options.host: hosts, options.counted_field: lambda **_: OPTIONAL}
    for action in command._actions if command else ():
        if action.type in completers:
            vars(action)["completer"] = completers[action.type]
    argcomplete.autocomplete(parser)
