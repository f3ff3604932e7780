"""The addresses behind a sheet's cells, which openpyxl leaves out when it streams a workbook."""

import re
from typing import Any

from lxml import etree

HYPERLINK = re.compile(
    r'HYPERLINK\(\s*"(?P<url>[^"]*)"\s*(?:[,;]\s*(?:"(?P<shown>.*)"|[^"]*)\s*)?\)', re.IGNORECASE | re.DOTALL
)
_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def hyperlinks_of(sheet: Any) -> dict[tuple[int, int], str]:
    """By row and column, from 1."""
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils import coordinate_to_tuple

    archive, path = sheet.parent._archive, sheet._worksheet_path
    rels = get_rels_path(path)  # type: ignore[no-untyped-call]
    related = get_dependents(archive, rels) if rels in archive.namelist() else ()
    targets = {relation.Id: relation.Target for relation in related}
    found = {}
    tags = ("{*}hyperlink", "{*}f", "{*}row")
    for _, element in etree.iterparse(archive.open(path), tag=tags, resolve_entities=False):
        if target := targets.get(element.get(_RELATIONSHIP)):
            fragment = f"#{location}" if (location := element.get("location")) else ""
            found[coordinate_to_tuple(element.get("ref").partition(":")[0])] = target + fragment
        elif (formula := HYPERLINK.fullmatch(element.text or "")) and (cell := element.getparent().get("r")):
            found[coordinate_to_tuple(cell)] = formula["url"]
        element.clear()
    return found


def with_hyperlink(shown: str, url: str | None) -> str:
    """As a CSV file spells it. An address that is typed over an old link is what the owner means."""
    if not url or re.fullmatch(r"https?://[^\s…]+", shown.strip()):
        return shown
    return f'=HYPERLINK("{url.replace(chr(34), "%22")}","{shown}")'
