import re
import time

import httpx

from brokenly.demo.world import TIP
from tests.support.visitor import Page


def test_following_the_demos_tip_fixes_links_and_undo_brings_them_back(start):
    demo = start("demo")
    while " is at " not in (line := demo.stdout.readline()):
        assert line, demo.log.read_text()
    stove, lifter = re.findall(r"https://[^\s,]+", TIP)
    typed = {
        "Ember Duo": stove,
        "lid lifter": lifter,
        "10-inch skillet": "ironpan.example/products/dutch-oven",
    }

    with httpx.Client(follow_redirects=True, trust_env=False) as client:
        tab = f"{line.split()[-1]}/fix"
        first = Page(client.get(tab))

        def send(address, **fields):
            page = Page(client.post(address, data={"csrf": first.value("[name=csrf]"), **fields}))
            deadline = time.monotonic() + 60
            while page.html.css("[data-busy]") and time.monotonic() < deadline:
                time.sleep(0.1)
                page = Page(client.get(page.response.url))
            return page

        def problems():
            return set(Page(client.get(tab)).texts(".problems .title"))

        before = problems()
        assert "Folding windscreen" in before  # by its name at Amazon
        named = {
            first.html.css(f"[aria-label='Replace {name} with']").attrib["name"]: typed[name]
            for name in typed
        }
        batch = send(tab, problem=[name[4:] for name in named], **named).response.url
        assert "Fixed in 4 places" in send(f"{batch}/apply").text
        assert problems() == before - typed.keys()
        assert "Undone" in send(f"{batch}/undo").texts(".banner h2")
        assert len(problems()) == len(before)

        for elsewhere in ("https://real-shop.com/stove", "http://real-shop.com/stove"):
            dead = Page(client.get(tab)).html.css("[aria-label='Replace Ember Duo with']").attrib["name"]
            preview = send(tab, problem=[dead[4:]], **{dead: elsewhere}).text
            assert "Could Not Verify" in preview and "PROXY" not in preview
