"""Someone who uses the web by its own links and forms, with no browser; and a blog for them to look at."""

import csv
import io

import httpx
from parsel import Selector

from tests.support import markup
from tests.support.internet import SITE, Reply

EMAIL, PASSWORD = "owner@example.com", "a long enough password"
WORKING, SOLD_OUT, GONE = (markup.amazon_link(number) for number in (1, 2, 3))
STOVE = markup.awin("https://www.stove-shop.com/stove")


def publish_blog(internet):
    internet.routes |= {
        markup.amazon_page(1): markup.amazon(),
        markup.amazon_page(2): markup.amazon(markup.SOLD_OUT),
        markup.amazon_page(3): Reply(404, markup.page("Page Not Found")),
        "https://www.stove-shop.com/stove": Reply(404, markup.page("Not Found")),
    }
    internet.publish(
        {
            "/tents/": markup.post([WORKING, SOLD_OUT, STOVE], "Tents"),
            "/stoves/": markup.post([STOVE, GONE, f"{SITE}/nowhere/"], "Stoves"),
            "/boots/": markup.post([WORKING], "Boots"),
            "/down/": Reply(503, "Down"),
        }
    )


class Page:
    def __init__(self, response):
        self.response, self.status, self.path = response, response.status_code, response.url.path
        self.html = Selector(response.text or "<p>", type="html")

    def texts(self, css):
        return [" ".join(" ".join(found.xpath(".//text()").getall()).split()) for found in self.html.css(css)]

    @property
    def text(self):
        return " ".join(self.texts("body"))

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.response.text.lstrip("\ufeff"))))

    def value(self, css):
        return self.html.css(css).attrib["value"]

    def href(self, text):
        return self.html.xpath("//a[contains(normalize-space(), $text)]", text=text).attrib["href"]


class Visitor:
    def __init__(self, app, address="203.0.113.5", origin="http://localhost"):
        transport = httpx.ASGITransport(app, client=(address, 1))
        self.client = httpx.AsyncClient(transport=transport, base_url=origin, follow_redirects=True)

    async def get(self, path):
        return Page(await self.client.get(path))

    async def post(self, path, headers=None, **fields):
        """With a sound CSRF token, unless another is given."""
        fields.setdefault("csrf", (await self.get("/account")).value("[name=csrf]"))
        return Page(await self.client.post(path, data=fields, headers=headers))

    async def press(self, path, label, within="body", **typed):
        """Opens a page, fills in the form that has that button, and sends it. None unticks a box."""
        page = await self.get(path)
        button = page.html.css(within).xpath(".//button[normalize-space() = $label]", label=label)[0]
        form = button.xpath("ancestor::form")[0].root
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        if name := button.attrib.get("name"):
            fields[name] = button.attrib.get("value", "")
        sent = {name: value for name, value in (fields | typed).items() if value is not None}
        target = button.attrib.get("formaction") or form.get("action") or path
        return Page(await self.client.post(target, data=sent))

    async def sign_in(self, email=EMAIL, password=PASSWORD, path="/sign-in"):
        return await self.press(path, "Sign in", email=email, password=password)
