"""Any script gives an address or nothing, and the same after a comment."""

from brokenly.rules.landing.reading import read_landing
from brokenly.rules.landing.script_forwards import LONGEST_SCRIPT, script_target

SEEDS = [
    b'window.location.replace("/new");',
    b"var to = '\\/n\\u0065w\\x21'\ntop.location.href = to",
    b'setTimeout(function () { location.href = "/new"; }, 2000);',
    b'addEventListener("load", () => { location.assign(`/new`) })',
    b'function go() { if (a) return; location = "/new" } /* now */ go(); // done',
    b"function f(){" * 20 + b'location.href="/x";' + b";f()" * 50 + b"}" * 20 + b";f()",
    b'</script><noscript><meta http-equiv=refresh content="0;url=/new"></noscript>',
]
WORDS = [
    *("location", ".href", ".replace(", "function ", "setTimeout(", "onload=", "try{", "return", "=>", "${"),
    *("§", "§0", "§load", "\\u00a7", "\\ud800", "<!--", "-->", "/*", "//", "٣", "²", " " * 64, "\n" * 64),
]


def check(data: bytes) -> None:
    script = data.decode(errors="replace")[: LONGEST_SCRIPT - 10]
    target = script_target(script)
    assert script_target(f"/* a */{script}") == target
    if target:
        target.encode()  # it will be stored
    read_landing("https://shop.example/out", 200, {}, b"<script>" + data, complete=True)
