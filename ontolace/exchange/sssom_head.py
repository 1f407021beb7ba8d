"""The YAML above an SSSOM table, or in a file beside it: reading it, and editing it."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import yaml

from ontolace.core.errors import ContentError

_CURIE_MAP = re.compile(r"(?m)^( *)curie_map:.*\n(?:\1 +.*\n|\n)*")
_ENTRY = re.compile(r"""(?P<start>[#\s]*)["']?(?P<prefix>[\w.\-]+)["']?:\s+(?P<quote>["']?)\S""")


def yaml_in(lines: Sequence[str], delimiter: str) -> str:
    """Take the marks off the comment lines above a table."""
    # A spreadsheet pads these lines with delimiters, and may quote them.
    plain = [line.rstrip(f"\r\n {delimiter}") for line in lines]
    plain = [line[1:-1].replace('""', '"') if line.startswith('"#') else line for line in plain]
    return "".join(f"{line[1:]}\n" for line in plain if line.startswith("#"))


def read_prefixes(text: str) -> dict[str, str]:
    """Read the ``curie_map``, even if the YAML around it is broken."""
    if not (block := _CURIE_MAP.search("".join(f"{line}\n" for line in text.splitlines()))):
        return {}
    try:
        prefixes = _loaded(block.group())["curie_map"] or {}
    except yaml.YAMLError as error:
        raise ContentError(f"the curie_map is not valid YAML: {getattr(error, 'problem', error)}") from error
    if not isinstance(prefixes, dict) or not all(isinstance(space, str) for space in prefixes.values()):
        raise ContentError("the curie_map must have one `prefix: namespace` on each line")
    return prefixes


def read_metadata(text: str) -> dict[str, Any]:
    """Read all but the ``curie_map``. Comments that are no YAML say nothing."""
    try:
        found = _loaded(text)
    except yaml.YAMLError:
        return {}
    return (
        {key: value for key, value in found.items() if key != "curie_map"} if isinstance(found, dict) else {}
    )


def with_prefix(lines: Sequence[str], prefix: str, space: str) -> list[str]:
    """Add a line to the ``curie_map``, like its other lines, and in its place if those are sorted."""
    first = next(number for number, line in enumerate(lines) if re.match(r'"?#?\s*curie_map:', line))
    # A prefix such as NO is a boolean to YAML, unless it is quoted.
    key, value = (yaml.safe_dump(text, width=1 << 20).splitlines()[0] for text in (prefix, space))
    if "{" in lines[first]:
        return [*lines[:first], lines[first].replace("{", f"{{{key}: '{space}', ", 1), *lines[first + 1 :]]
    depth, entries = lines[first].index("curie_map"), {}
    for number in range(first + 1, len(lines)):
        if entry := _ENTRY.match(lines[number]):
            if len(entry["start"]) <= depth:
                break
            entries[number] = entry
        elif lines[number].strip("#\t\r\n ") and not re.match(r"#?\s+#", lines[number]):
            break
    if not entries:
        raise ContentError(f"the prefix {prefix} cannot be added to this curie_map; add `{key}: {value}`")
    names, model = [entry["prefix"] for entry in entries.values()], max(entries)
    order = next((order for order in (str, str.lower) if names == sorted(names, key=order)), None)
    later = (number for number, entry in entries.items() if order and order(entry["prefix"]) > order(prefix))
    place, quote = next(later, model + 1), entries[model]["quote"]
    end = lines[first][len(lines[first].rstrip()) :]
    line = f"{entries[model]['start']}{key}: {quote + space + quote if quote else value}{end}"
    above = [
        earlier_line if earlier_line.endswith(("\n", "\r")) else earlier_line + end
        for earlier_line in lines[:place]
    ]
    return [*above, line, *lines[place:]]


def without_slot(lines: Sequence[str], slot: str) -> list[str]:
    """Take one slot of the set out, with the further lines of its value."""
    depth = min((found.end() for line in lines if (found := re.match(r'"?#? *(?=\w+:)', line))), default=0)
    kept, is_inside = [], False
    for line in lines:
        continues = is_inside and bool(re.fullmatch(r'["# ]*', line[:depth]) and line[depth:][:1] in " -")
        if not (is_inside := continues or line[depth:].startswith(f"{slot}:")):
            kept.append(line)
    return kept


def _loaded(text: str) -> Any:
    """The base loader reads every scalar as text, so that a prefix such as NO or ON stays one."""
    return yaml.load(textwrap.dedent(text), yaml.BaseLoader)
