"""A large stored site, made by bulk inserts, as months of scans would have left it."""

import random
from datetime import timedelta
from urllib.parse import quote

import sqlalchemy as sa

from brokenly.model.jobs import FoundBy, JobStatus, TaskStatus
from brokenly.model.links import LinkKind
from brokenly.model.schedule import Interval
from brokenly.model.trace import Failure, Hop, Via
from brokenly.model.verdict import AlertState, ChangeKind, Status
from brokenly.rules.verdicts.reasons import advice_for, verdict_for
from brokenly.service.actions.sites import add_site, set_schedule
from brokenly.store import sites
from brokenly.store.database import in_chunks, run
from brokenly.store.scanning import audits, link_totals
from brokenly.store.scanning.targets import read_from
from brokenly.store.tables.accounts import Charge
from brokenly.store.tables.columns import now, table_of, url_hash
from brokenly.store.tables.jobs import Job, Task
from brokenly.store.tables.links import LOOKS, Link, Placement
from brokenly.store.tables.sites import Page, Snapshot
from brokenly.store.tables.targets import Change, Check, Target

SCANS = 26
SHOPS = 300
CLOSED_SHOP = 7
GEAR = ("tents", "stoves", "sleeping bags", "hiking boots", "headlamps", "rain jackets", "water filters")
USES = ("winter", "thru-hiking", "families", "a small budget", "bikepacking", "wet weather")
# A reason, the HTTP status that goes with it, and how many links in a thousand have it.
OUTCOMES = (
    ("in_stock", 200, 870), ("not_found", 404, 25), ("out_of_stock", 200, 35), ("homepage", 200, 10),
    ("search_results", 200, 5), ("discontinued", 200, 10), ("bot_wall", 403, 30), (Failure.TIMEOUT, None, 15),
)  # fmt: skip
AFFILIATE = LOOKS.index(LinkKind.AFFILIATE)


def fill(db, account_id, domain, posts, links):
    """Returns the site. Its first link is in the footer of every post; the others are on one to three."""
    chance = random.Random(domain)
    site = set_schedule(db, add_site(db, account_id, domain)[0], Interval.WEEKLY)
    pages = [_page(site, number, chance) for number in range(posts)]
    rows = [_link(site, number, chance) for number in range(links)]
    with db.write() as session:
        job = _job(session, site, posts, links)
        _insert(session, Task, [_task(site, job, page["url"], chance) for page in pages])
        page_ids = _insert_with_ids(session, Page, site, pages)
        target_ids = _insert_with_ids(session, Target, site, _columns_of(Target, rows))
        spelt = [
            row | {"target_id": one} for row, one in zip(_columns_of(Link, rows), target_ids, strict=True)
        ]
        link_ids = _insert_with_ids(session, Link, site, spelt)
        _insert(session, Placement, list(_placements(link_ids, page_ids, chance)))
        _history(session, site, job, zip(target_ids, rows, strict=True))
        if db.is_postgres and links > 1000:  # or it plans what follows for empty tables
            run(session, sa.text("ANALYZE"))
        link_totals.recount(session, site.id)
        _snapshots(session, site, link_totals.status_counts(session, site.id), chance)
    audits.correct_ids(db, site.id, {})
    return sites.change_site(db, site.id, last_scan_at=job.finished_at)


def _insert(session, model, rows):
    table = table_of(model)
    defaults = {
        name: field.get_default(call_default_factory=True)
        for name, field in model.model_fields.items()
        if name != "id" and not field.is_required()
    }
    for chunk in in_chunks(rows):
        run(session, table.insert(), [defaults | row for row in chunk])


def _columns_of(model, rows):
    names = rows[0].keys() & model.model_fields.keys()
    return [{name: row[name] for name in names} for row in rows]


def _insert_with_ids(session, model, site, rows):
    _insert(session, model, rows)
    return list(session.scalars(sa.select(model.id).where(model.site_id == site.id).order_by(model.id)))


def _page(site, number, chance):
    title = f"The {chance.randint(5, 12)} best {chance.choice(GEAR)} for {chance.choice(USES)}"
    url = f"{site.url}{title.lower().replace(' ', '-')}-{number}/"
    views = int(40 * chance.paretovariate(1.2))
    return {"site_id": site.id, "url": url, "url_hash": url_hash(url), "title": title, "views": views}


def _job(session, site, posts, links):
    ended = now() - timedelta(hours=3)
    job = Job(
        account_id=site.account_id, site_id=site.id, url=site.url, status=JobStatus.COMPLETED, crawled=True,
        started_at=ended - timedelta(minutes=40), finished_at=ended, total_tasks=posts, completed_tasks=posts,
        timed_tasks=posts, total_response_time=310 * posts, total_bytes=90_000 * posts,
        cache_hits=posts * 4 // 5, cache_answers=posts, links_found=links, links_checked=links,
    )  # fmt: skip
    session.add(job)
    session.flush()
    session.add(
        Charge(account_id=site.account_id, site_id=site.id, job_id=job.id, domain=site.domain, checks=links)
    )
    return job


def _task(site, job, url, chance):
    task = {
        "job_id": job.id,
        "url": url,
        "source_type": FoundBy.SITEMAP,
        "source_url": f"{site.url}sitemap.xml",
    }
    if chance.random() < 0.01:
        attempts = [{"status": None, "failure": Failure.TIMEOUT, "milliseconds": 30_000}] * 3
        error = {"error_code": Failure.TIMEOUT, "error": advice_for(Failure.TIMEOUT)}
        return task | error | {"status": TaskStatus.FAILED, "attempts": attempts, "retry_count": 2}
    return task | {
        "status": TaskStatus.COMPLETED,
        "status_code": 200,
        "response_time": int(chance.lognormvariate(5.5, 0.9)),
        "size": chance.randint(40_000, 140_000),
        "cache_status": "HIT" if chance.random() < 0.8 else "MISS",
    }


def _address(number, chance):
    if chance.random() < 0.55:
        page = f"https://www.amazon.com/dp/B0{number:08}"
        tag = "ridgeline-20" if chance.random() < 0.998 else "stranger-20"
        return (
            f"{page}?tag={tag}&linkCode=ll1&language=en_US",
            page,
            "amazon.com",
            "amazon",
            "amazon.com",
            tag,
        )
    merchant = int(SHOPS ** chance.random())
    shop = f"outfitter{merchant}.com"
    page = f"https://www.{shop}/products/{chance.choice(GEAR).replace(' ', '-')}-{number}"
    url = f"https://www.awin1.com/cread.php?awinmid={merchant}&awinaffid=50505&ued={quote(page, '')}"
    return url, page, shop, "awin", "awin", "50505"


def _link(site, number, chance):
    url, page, shop, network, scope, publisher = _address(number, chance)
    reason, code, _ = chance.choices(OUTCOMES, [share for *_, share in OUTCOMES])[0]
    if shop == f"outfitter{CLOSED_SHOP}.com":
        reason, code = "programme_closed", 200
    hops = (Hop(url, requested=False), Hop(page, Via.EMBEDDED, code, chance.randint(80, 900)))
    verdict = verdict_for(reason, hops)
    checked = now() - timedelta(hours=3, seconds=chance.randint(0, 2400))
    row = {
        "site_id": site.id, "url": url, "url_hash": url_hash(url), "kind": LinkKind.AFFILIATE,
        "network": network, "shop": shop, "id_scope": scope, "publisher_id": publisher, "destination": page,
        "status": verdict.status, "tier": verdict.status.tier, "reason": verdict.reason,
        "message": verdict.message, "final_url": page, "landing_key": page, "hops": hops,
        "conclusive_status": verdict.status if verdict.status.is_conclusive else Status.HEALTHY,
        "conclusive_since": checked - timedelta(days=chance.randint(0, 90)), "conclusive_at": checked,
        "checked_at": checked, "first_seen_at": checked - timedelta(weeks=SCANS),
        "looks": AFFILIATE, "http_status": code, "key_hash": url_hash(url), **read_from(url, page, site.url),
        "failing_since": checked if verdict.status.is_problem else None, "programme": f"{network}|{shop}",
        "product": f"{chance.choice(USES).title()} {chance.choice(GEAR)} {number}",
    }  # fmt: skip
    return row | {"target_words": f"{row['product']}\n{page}".lower()}


def _placements(link_ids, page_ids, chance):
    for link_id in link_ids:
        in_footer = link_id == link_ids[0]
        on = page_ids if in_footer else set(chance.choices(page_ids, k=chance.choice((1, 1, 1, 1, 2, 3))))
        for page_id in on:
            marked = in_footer or page_id % 4 > 0
            yield {
                "link_id": link_id, "page_id": page_id, "anchor_text": "Check the price", "looks": AFFILIATE,
                "section": "footer" if in_footer else "body", "rel": "sponsored" if marked else "",
                "sponsored": marked, "disclosed": marked,
            }  # fmt: skip


def _history(session, site, job, links):
    checks, changes = [], []
    for target_id, link in links:
        common = {"site_id": site.id, "target_id": target_id, "reason": link["reason"]}
        checks.append(common | {"at": link["checked_at"], "status": link["status"]})
        if link["status"].is_problem:
            turn = {"kind": ChangeKind.BROKE, "from_status": Status.HEALTHY, "to_status": link["status"]}
            changes.append(
                common
                | turn
                | {"at": link["conclusive_since"], "job_id": job.id, "alert_state": AlertState.DONE}
            )
    _insert(session, Check, checks)
    _insert(session, Change, changes)


def _snapshots(session, site, counts, chance):
    rows, factor = [], 1.0
    for weeks in range(SCANS):
        then = {status: round(n * factor) if Status(status).is_problem else n for status, n in counts.items()}
        then[Status.HEALTHY.value] += sum(counts.values()) - sum(then.values())
        rows.append({"site_id": site.id, "at": now() - timedelta(weeks=weeks, hours=3), "counts": then})
        factor *= chance.uniform(0.92, 1.12)
    _insert(session, Snapshot, rows)
