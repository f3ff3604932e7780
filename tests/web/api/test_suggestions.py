from brokenly.store.scanning import jobs
from tests.support import markup
from tests.support.api import data
from tests.support.suggesting import DEAD, NAME, SHOP, SHOPIFY, publish, shopify


def test_a_job_finds_suggestions_and_the_list_gives_them(api, db, account, internet, scan):
    publish(internet, {DEAD: NAME})
    internet.routes[SHOPIFY] = shopify((NAME, "/products/new", True))
    path = f"/sites/{scan().site.id}/suggestions"
    assert [(one["url"], one["suggestions"]) for one in data(api.get(path))["problems"]] == [(DEAD, [])]
    job = data(api.post(path), 202)
    assert job["kind"] == "suggest" and data(api.post(path), 202)["id"] == job["id"]
    scan.run(jobs.get_job(db, account.id, job["id"]))
    (found,) = data(api.get(path))["problems"][0]["suggestions"]
    assert (found["url"], found["same_product"]) == (markup.awin(f"{SHOP}/products/new"), True)
