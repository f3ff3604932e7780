"""Any bytes give views that can be stored, or a refusal."""

import io
import zipfile

from brokenly.model.errors import InvalidInput
from brokenly.rules.traffic.columns import NamedColumns
from brokenly.rules.traffic.files import read_export

_CONSOLE = "Top pages,Clicks,Impressions,CTR,Position\nhttps://blog.example/caf%C3%A9/?p=1,12,90,1.3%,3.2\n"


def _zipped(method: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr("Seiten.csv", _CONSOLE)
        archive.writestr("Länder.csv", "Land,Klicks\nPeru,3\n")
    return buffer.getvalue()


SEEDS = [
    _CONSOLE.encode(),
    _CONSOLE.replace(",", "\t").encode("utf-16"),
    b'# Pages\nPage path,Hostname,Views\n,,9,Total\n/a/,blog.example,"1,234"\n\nDay,Views\n1,2\n',
    b"Seite;Aufrufe;Rate\r\n/a;1.234;1,5\r\nblog.example/b;1e3;2\r\n",
    _zipped(zipfile.ZIP_STORED),
    _zipped(zipfile.ZIP_DEFLATED),
]
WORDS = [
    *("Views", "Clicks", "Host", "Total", "n/a", "https://", "%00", "%ED%A0%80", "?utm_source=", '""'),
    *("²", "٣", "\u0301", "\ufeff", "\u202f", "999999999999", "e99", "<meta charset=utf-16>", "PK\x06\x06"),
]


def check(data: bytes) -> None:
    for wanted in (NamedColumns(), NamedColumns(page="1", views="2")):
        try:
            export = read_export(data, frozenset({"blog.example"}), wanted)
        except InvalidInput:
            continue
        for path, (views, _) in export.tally.paths.items():
            assert path.startswith("/") and b"\0" not in path.encode()
            assert 0 <= views < 2**63
