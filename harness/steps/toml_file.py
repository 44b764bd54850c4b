"""A TOML file that a person wrote, and the lines on which to point out its mistakes."""

import json
import re
import tomllib
from pathlib import Path

from harness.errors import UsageError

MAX_SIZE = 2**20


class TomlFile:
    """A file's content. Numbers with a point stay text, so that release 15.10 does not become 15.1."""

    def __init__(self, path: Path) -> None:
        """Read the file. Raise UsageError if it is not TOML."""
        self.path = path
        text = _text_of(path)
        self._lines = text.split("\n")
        try:
            self.content = tomllib.loads(text, parse_float=str)
        except tomllib.TOMLDecodeError as error:
            where = str(error).replace("at end of document", f"at line {len(text.splitlines())}")
            hint = "Each key may stand only once" if "overwrite" in where else 'Write key = "text", in straight quotes'
            raise UsageError(f"{path} is not TOML: {where}. {hint}.") from None

    def lines_naming(self, name: str) -> list[int]:
        """Give the numbers of the lines that begin a key or a table of that name."""
        named = re.compile(rf"\s*\[*\s*[\"']?{re.escape(name)}[\"']?\s*[]=.]")
        return [number for number, line in enumerate(self._lines, 1) if named.match(line)]

    def line_of_key(self, key: str, table_line: int) -> int:
        """Give the line of a key in the table that begins on that line, or else that line."""
        headers = (n for n, line in enumerate(self._lines, 1) if n > table_line and line.lstrip().startswith("["))
        end = next(headers, len(self._lines) + 1)
        return next((number for number in self.lines_naming(key) if table_line < number < end), table_line)

    def line_of_text(self, text: str, key_line: int) -> int:
        """Give the line of a text in the value that begins on that line, or else that line."""
        whole = re.compile(rf"[^#]*(?<![\w.-]){re.escape(text)}(?![\w.-])")
        return next((n for n, line in enumerate(self._lines[key_line - 1 :], key_line) if whole.match(line)), key_line)

    def place(self, line: int) -> str:
        """Name a line, for the start of a message."""
        return f"{self.path}, line {line}"


def _text_of(path: Path) -> str:
    """Read a file as any editor may have saved it: in UTF-8 or UTF-16, with any line ends or no-break spaces."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SIZE + 1)
        if len(content) > MAX_SIZE:
            raise UsageError(f"{path} is larger than the limit of 1 MiB")
        text = content.decode(json.detect_encoding(content))
        return re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise UsageError(f"{path}, line {line}: this is not UTF-8; save the file as UTF-8") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
