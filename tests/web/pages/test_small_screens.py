"""No page scrolls sideways. Pages are found by their links, so a new one need not be named here."""

import re
from urllib.parse import urljoin, urlsplit

from brokenly.demo.world import TIP
from brokenly.service.actions import access, lists, sites, subscribers, tokens, users
from tests.support.browser import sign_in
from tests.support.visitor import PASSWORD, STOVE

# The window's width, and the size of text, where 16 is usual.
SCREENS = [(320, 16), (900, 16), (320, 32), (1280, 32)]
LONG = "a-publisher-with-a-very-long-name-and-no-spaces"
_STICKING_OUT = """() => {
  const root = document.documentElement;
  const clipped = ".tabs, .tabs *, .side, .side *, .clip, .clip *, .unseen, .unseen *";
  for (const details of document.querySelectorAll("details")) details.open = true;
  if (root.scrollWidth <= root.clientWidth) return [];
  const end = (one) => one.getBoundingClientRect().left + one.scrollWidth;
  return [...document.querySelectorAll(`body, body :not(${clipped})`)]
    .filter((one) => one === document.body || end(one) > root.clientWidth)
    .slice(-3).map((one) => one.outerHTML.slice(0, 80));
}"""


def kind_of(url):
    """Pages that differ only in an ID or a filter are alike."""
    parts = urlsplit(url)
    return re.sub(r"\d+", "N", parts.path), *re.findall(r"view=(?:post|shop)|kind=other", parts.query)


def too_wide(page, *first, under="/"):
    """Visits one page of each kind. Gives what sticks out, and the paths of the kinds."""
    faults, waiting = [], list(first)
    seen = set(map(kind_of, first))
    for url in waiting:
        page.goto(url)
        for width, size in SCREENS:
            page.set_viewport_size({"width": width, "height": 740})
            page.evaluate(f"document.documentElement.style.fontSize = '{size}px'")
            if found := page.evaluate(_STICKING_OUT):
                faults.append(f"{url} at {width} px, text {size}: {found}")
        for link in page.locator(f"a[href^='{under}']").evaluate_all("all => all.map((one) => one.href)"):
            if kind_of(link) not in seen and not re.search(r"\.csv|/digest|/v1/", link):
                seen.add(kind_of(link))
                waiting.append(link)
    return "\n".join(faults), {kind[0] for kind in seen}


def test_the_pages_of_an_account(db, account, user, blog, base, page):
    sites.add_site(db, account.id, f"{LONG}.com")
    recipient = subscribers.add_recipient(db, blog.site, f"{LONG}@example.com")
    tokens.create_token(db, account.id, LONG, access.add_user(db, account.id, recipient.address, PASSWORD))
    invited = users.invite(db, account.id, f"{LONG}@example.org", user)
    lists.add_list(db, account.id, LONG, STOVE.encode())
    shared = f"/share/{sites.share(db, blog.site)}"
    assert (
        too_wide(page, "/sign-in", "/forgotten", "/nowhere", invited.path, f"/unsubscribe/{recipient.token}")[
            0
        ]
        == ""
    )
    sign_in(page, "/")
    faults, kinds = too_wide(page, "/", base, f"{base}/settings", "/sites/2", "/sites/3/settings", shared)
    assert faults == ""
    assert kinds > {"/account", "/jobs", "/sites/N/links/N", "/sites/N/pages/N/N", "/sites/N/fix/bulk"}


def test_the_demos_pages_with_their_edits_and_feed(start, browser):
    demo = start("demo")
    status = next(line for line in demo.stdout if " is at " in line).split()[-1]
    page = browser.new_page()
    page.goto(f"{status}/fix")
    page.get_by_role("button", name="Look for replacements").click()
    page.locator(".suggestions > li").first.wait_for()
    page.get_by_label("Unlink").last.check()
    page.get_by_label("Replace Ember Duo with").fill(re.findall(r"https://[^\s,]+", TIP)[0])
    page.keyboard.press("Enter")
    page.locator(".edits").first.wait_for()
    faults, kinds = too_wide(page, page.url, status, urljoin(status, "/account"), under="/sites/1/fix")
    assert faults == ""
    assert "/sites/N/fix/batches" in kinds
