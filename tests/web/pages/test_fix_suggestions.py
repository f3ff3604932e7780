"""Suggestions on the Fix tab, in Chromium."""

from playwright.sync_api import expect

from tests.support import markup
from tests.support.browser import sign_in
from tests.support.suggesting import DEAD, NAME, SHOP, SHOPIFY, product, publish, shopify

SIMILAR, NEW = f"{SHOP}/products/summit", f"{SHOP}/products/new"


def test_suggestions_are_found_on_request_and_one_press_takes_one(internet, scan, user, page):
    publish(internet, {DEAD: NAME, markup.awin(SIMILAR): "Another"})
    internet.routes |= {SIMILAR: product("Summit <b>Camping Stove"), NEW: product(NAME)}
    internet.routes[SHOPIFY] = shopify((f"{NAME} <i>", "/products/new", True))
    scan()
    internet.requests.clear()
    sign_in(page, "/sites/1/fix")
    expect(page.locator(".suggestions li")).to_have_count(1)
    assert not internet.requests

    page.get_by_role("button", name="Look for replacements").click()
    expect(page.locator(".suggestions li").first).to_contain_text(f"Same product {NAME} <i>", timeout=30_000)
    page.get_by_label(f"Replace {NAME} with").fill("https://www.stove-shop.com/half-typ")
    page.get_by_role("button", name=f"Use {NAME}").click()
    expect(page.locator("input[readonly]")).to_have_value(markup.awin(NEW), timeout=30_000)


def test_a_suggestion_keeps_the_sub_id_of_each_link_that_it_replaces(internet, scan, user, page):
    labels = ("&clickref=review", "&clickref=sidebar", "")
    publish(internet, {DEAD + label: NAME for label in labels} | {markup.awin(NEW): NAME})
    internet.routes[NEW] = product(NAME)
    scan()
    sign_in(page, "/sites/1/fix")
    page.get_by_role("button", name=f"Use {NAME}").click()
    to_paste = page.locator("input[readonly]")
    expect(to_paste).to_have_count(3, timeout=30_000)
    assert {one.input_value() for one in to_paste.all()} == {markup.awin(NEW) + label for label in labels}
