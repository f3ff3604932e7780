"""Random histories of a blog, against a plain account of what its owner should hear."""

import re
import secrets
from collections import Counter
from random import Random

import pytest

from brokenly.service.actions import links as acting
from brokenly.store.queries.fixes import list_fixes
from brokenly.store.queries.links import link_at
from brokenly.store.scanning import jobs
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.mailbox import text_of

STEPS = 40


def page_of(product):
    return f"https://www.gear-shop.com/products/item-{product}"


def link_to(product):
    return markup.awin(page_of(product), merchant=100 + product)


def products_in(text):
    return {int(number) for number in re.findall(r"item(?:-|%2D)(\d+)", text)}


class History:
    def __init__(self, blog, mailbox, scan, internet, chance):
        self.blog, self.mailbox, self.scanner, self.internet, self.chance = (
            blog,
            mailbox,
            scan,
            internet,
            chance,
        )
        # Each post's product by its anchor text. Some products are on two posts.
        self.posts = {f"/post-{n}/": {"first": n, "second": n + 1, "third": 10 + n} for n in range(4)}
        self.dead, self.muted, self.next_product = {1}, set(), 20
        # What Brokenly can know by now.
        self.read, self.open, self.successors = {}, set(), {}
        self.fixed, self.due_alerts = set(), Counter()

    def shown(self, posts):
        return sorted({product for slots in posts.values() for product in slots.values()})

    def break_or_mend(self):
        self.dead ^= {self.chance.choice(self.shown(self.posts))}

    def edit(self):
        slots = self.chance.choice(list(self.posts.values()))
        slot = self.chance.choice([s for s in slots if slots[s] in self.dead] or list(slots))
        if len(slots) > 1 and self.chance.random() < 0.3:
            del slots[slot]
        else:
            slots[slot] = self.next_product = self.next_product + 1
            self.dead |= {slots[slot]} if self.chance.random() < 0.4 else set()

    def mute(self):
        product = self.chance.choice(self.shown(self.read))
        self.muted ^= {product}
        link = link_at(self.blog.db, self.blog.site.id, link_to(product)).link
        (acting.ignore if product in self.muted else acting.unmute)(self.blog.db, link)

    def outage(self):
        self.publish()
        self.internet.routes |= {
            SITE + path: markup.page("Wartung", "<p>Gleich zurück.</p>") for path in self.posts
        }
        self.compare(self.scanner(), "failed")

    def scan(self):
        self.publish()
        self.see(list(self.posts))
        self.compare(self.scanner(), "completed")

    def rescan(self):
        self.publish()
        self.see([path := self.chance.choice(list(self.posts))])
        job = acting.rescan_job(self.blog.db, self.blog.site, path)
        job.options["host_delay"] = 0
        self.compare(self.scanner.run(jobs.take_job(self.blog.db, job)), "completed")

    def publish(self):
        def post(path):
            anchors = (
                f'<a href="{link_to(product)}&clickref={secrets.token_hex(4)}">{text}</a>'
                for text, product in self.posts[path].items()
            )
            return markup.page(f"Review {path}", markup.PROSE + " ".join(anchors))

        self.internet.publish({path: post(path) for path in self.posts})
        for product in self.shown(self.posts):
            self.internet.routes[page_of(product)] = Reply(404) if product in self.dead else markup.product()

    def see(self, paths):
        for path in paths:
            for slot, product in self.read.get(path, {}).items():
                if product in self.open and self.posts[path].get(slot) != product:
                    self.successors.setdefault(product, []).append(self.posts[path].get(slot))
            self.read[path] = dict(self.posts[path])
        for product in self.shown({path: self.posts[path] for path in paths}):
            if product in self.dead and product not in self.open:
                self.due_alerts[product] += product not in self.muted
                self.open.add(product)
                self.fixed.discard(product)
            elif product not in self.dead and product in self.open:
                self.open.remove(product)
                self.fixed.add(product)
                self.successors.pop(product, None)
        on_site = set(self.shown(self.read))
        for product in self.open - on_site:
            if not self.leads_to_a_problem(product, on_site):
                self.fixed.add(product)
        self.open &= on_site

    def leads_to_a_problem(self, product, on_site):
        return any(
            one in self.open if one in on_site else self.leads_to_a_problem(one, on_site)
            for one in self.successors.get(product, ())
        )

    def compare(self, scanned, status):
        self.blog.tick()
        assert scanned.job.status == status, scanned.job.error
        listed = {min(products_in(url)): verdict for url, verdict in scanned.statuses.items()}
        assert listed == {one: "broken" if one in self.open else "healthy" for one in self.shown(self.read)}
        alerts = [text_of(mail) for mail in self.mailbox.mails if "new problem" in mail["subject"]]
        assert Counter(one for text in alerts for one in products_in(text)) == +self.due_alerts
        fixes, _ = list_fixes(self.blog.db, self.blog.site.id, 0, 100)
        assert {min(products_in(fix.link.url)) for fix in fixes} == self.fixed


def play(seed, *parts):
    history = History(*parts, chance := Random(seed))
    history.scan()
    steps = [history.break_or_mend, history.edit, history.mute, history.outage, history.scan, history.rescan]
    for step in chance.choices(steps, weights=[6, 5, 1, 1, 3, 3], k=STEPS):
        step()
    history.scan()
    assert history.due_alerts.total() > 1 and history.fixed


@pytest.mark.parametrize("seed", range(4))
def test_no_problem_is_lost_told_twice_or_wrongly_called_fixed(seed, blog, mailbox, scan, internet):
    play(seed, blog, mailbox, scan, internet)


@pytest.mark.postgres
def test_nor_on_postgresql(blog, mailbox, scan, internet):
    play(99, blog, mailbox, scan, internet)
