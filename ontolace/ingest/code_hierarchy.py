"""Finds the hierarchy that a classification's codes spell out, as 01, 011 and 0111 do."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ontolace.core.ids import bare_code

#: Codes nest only if at least this share of them extends another. Serial numbers do so by chance.
NESTED_SHARE = 0.5
#: A heading's code may span those below it, as 31-33 or A00-A09 do.
_RANGE = re.compile(r"([A-Z]*)(\d+) ?[-\u2013] ?\1(\d+)")


def parents_by_code(codes: Sequence[str]) -> dict[str, str]:
    """Give each code's parent, or nothing at all if the codes do not nest. They come in the file's order."""
    for stems in ({code: bare_code(code) for code in codes}, _without_padding(codes)) if codes else ():
        parents = _by_prefix(stems)
        if parents and len(parents) >= NESTED_SHARE * len(codes) and not _are_serial(stems, parents):
            return parents | _by_section(codes, parents)
    return {}


def _are_serial(stems: dict[str, str], parents: dict[str, str]) -> bool:
    """In 1, 2, … 10, 11, the code 10 is the next after 9, and no part of 1.

    A classification uses few of the possible numbers, and the length of a code tells that of its parent.
    """
    codes = list(stems)
    numbers = [re.sub(r"^\D*", "", code) for code in codes]
    if not all(re.fullmatch(r"[1-9]\d{0,17}|0", number) for number in numbers):
        return False
    values = set(map(int, numbers))
    is_dense = len({code.rstrip("0123456789") for code in codes}) == 1 and len(values) > 0.6 * (
        max(values) - min(values)
    )
    steps = Counter((len(stem), len(stems.get(parents.get(code, ""), ""))) for code, stem in stems.items())
    usual = {length: count for (length, _), count in reversed(steps.most_common())}
    return is_dense or sum(usual.values()) < 0.95 * len(codes)


def _without_padding(codes: Sequence[str]) -> dict[str, str]:
    """Where all codes have one length, zeros may fill up a group's code, as in 11-0000 above 11-1000."""
    bare = {code: bare_code(code) for code in codes}
    if len(set(map(len, bare.values()))) > 1:
        return {}
    stems = {code: stem.rstrip("0") for code, stem in bare.items()}
    # Every tenth of any numbers ends in a zero, so it takes groups within groups, and few codes outside any.
    parents = _by_prefix(stems)
    is_deep = sum(parent in parents for parent in parents.values()) >= NESTED_SHARE * len(codes)
    is_dense = all(map(str.isdecimal, bare.values())) and 2 * len(codes) > int(max(bare.values())) - int(
        min(bare.values())
    )
    return stems if is_deep and not is_dense and len(parents) >= 0.8 * len(codes) else {}


def _by_prefix(stems: dict[str, str]) -> dict[str, str]:
    spans = {code: span for code in stems if (span := _span(code))}
    if 2 * len(spans) > len(stems):
        spans = {}
    heads = {stem: code for code, stem in stems.items() if stem and code not in spans}
    # The narrowest range comes last, and so holds its codes.
    widest_first = sorted(spans, key=lambda code: -len(spans[code]))
    ranges = {stem: code for code in widest_first for stem in spans[code]}
    parents = {}
    for code, stem in stems.items():
        if code in spans:
            around = [other for other in widest_first if spans[code] < spans[other]]
            parent = around[-1] if around else None
        else:
            prefixes = (stem[:length] for length in range(len(stem), 0, -1))
            found = (heads.get(p) if p != stem and p in heads else ranges.get(p) for p in prefixes)
            parent = next(filter(None, found), None)
        if parent:
            parents[code] = parent
    return parents


def _span(code: str) -> frozenset[str]:
    if not (ends := _RANGE.fullmatch(code)) or len(ends[2]) != len(ends[3]) or len(ends[2]) > 3:
        return frozenset()
    numbers = range(int(ends[2]), int(ends[3]) + 1)
    return frozenset(f"{ends[1]}{number:0{len(ends[2])}}".lower() for number in numbers)


def _by_section(codes: Sequence[str], parents: dict[str, str]) -> dict[str, str]:
    """A section's letter is no part of its divisions' codes, so only the order of the rows links them."""
    tops, with_children = [code for code in codes if code not in parents], set(parents.values())
    is_section = [code.isalpha() and code not in with_children for code in tops]
    # Sorted by code, the sections stand together, and say nothing.
    if not is_section[0] or any(map(all, pairwise(is_section))):
        return {}
    found, section = {}, ""
    for code, is_new in zip(tops, is_section, strict=True):
        if is_new:
            section = code
        else:
            found[code] = section
    return found
