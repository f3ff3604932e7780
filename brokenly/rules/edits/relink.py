"""From a link to the one that should stand in its place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import quote

from brokenly.model.errors import InvalidInput
from brokenly.model.links import AffiliateLink, Route
from brokenly.rules.affiliate.audit import id_scope
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.networks import network_name
from brokenly.rules.amazon.urls import amazon_product, amazon_store, tag_fits_store
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.edits.typed import checked_address
from brokenly.rules.edits.wrapping import amazon_link, with_sub_ids, wrapped
from brokenly.rules.urls.display import readable_host
from brokenly.rules.urls.page_kinds import shop_of

OwnIds = Mapping[str, Sequence[str]]  # the site's publisher IDs in each scope, the most used first
_MOST_TRIES = 20


@dataclass(frozen=True, slots=True)
class NewLink:
    url: str
    note: str | None = None
    earns: bool = True  # False: the old link was an affiliate link, and this one is not the site's


def replacement(
    old: str, typed: str, own_ids: OwnIds, classifier: Classifier, lands_at: str | None = None
) -> NewLink:
    """`lands_at` is where a check saw the old link end, for one that does not name its shop."""
    page = checked_address(typed)
    if link_key(page) == link_key(old):
        raise InvalidInput("The new address is the same as the old one.", "new_url")
    link, given = classifier.classify(old), classifier.classify(page)
    if given:
        return _as_given(given, own_ids)
    store = amazon_store(page)
    if store and not (link and link.route is Route.TRACKER and _shop(link.destination) == store):
        return _on_amazon(link, page, store, own_ids)
    if link is None:
        return NewLink(page)
    shop, network = _shop(link.destination or lands_at), network_name(link.network)
    if link.route is Route.SHORT or not shop:
        return _unpaid(page, "The old link hides its programme or its shop")
    if shop != _shop(page):
        shops = f"{readable_host(shop)}, not {readable_host(shop_of(page))}"
        return _unpaid(page, f"Your {network} link is for {shops}")
    if url := wrapped(link, page, classifier):
        return NewLink(url, f"Wrapped in your {network} link.")
    return _unpaid(page, f"This kind of {network} link cannot be pointed at another page")


def _shop(url: str | None) -> str | None:
    return url and (amazon_store(url) or shop_of(url))


def _unpaid(page: str, cause: str) -> NewLink:
    return NewLink(
        page, f"{cause}, so this plain address earns nothing. Paste an affiliate link to earn.", False
    )


def rightful_id(link: AffiliateLink, own_ids: OwnIds) -> str | None:
    """None if it carries the site's own, or the site has none there."""
    own = own_ids.get(id_scope(link) or "")
    return own[0] if own and (link.publisher_id or "").lower() not in map(str.lower, own) else None


def _as_given(link: AffiliateLink, own_ids: OwnIds) -> NewLink:
    if own := rightful_id(link, own_ids):
        return NewLink(link.url, f"It carries the ID {link.publisher_id}, and your site uses {own}.", False)
    return NewLink(link.url)


def hides_no_tag(chain: Sequence[str], classifier: Classifier) -> str | None:
    """What to say of a short link that was seen to reach Amazon untagged, as those of its Share button do."""
    links = map(classifier.classify, chain)
    if len(chain) < 2 or amazon_store(chain[0]) or not amazon_product(chain[-1]):
        return None
    if any(link and link.affiliate for link in links):
        return None
    return (
        "This short link has no tag, so it earns nothing. Paste the product's full address to get your tag."
    )


def _on_amazon(old: AffiliateLink | None, page: str, store: str, own_ids: OwnIds) -> NewLink:
    tagged = next((link for link in _layers(old) if link.route is Route.AMAZON), None)
    own = own_ids.get(store, ())
    tag = tagged.publisher_id if tagged and id_scope(tagged) == store else None
    if not tag or tag_fits_store(tag, store) is False or (own and tag.lower() not in own):
        tag = own[0] if own else None
    if tag:
        return NewLink(amazon_link(page, tag, tagged.sub_ids if tagged else ()), f"Your tag {tag} was added.")
    return _unpaid(page, f"Your site has no tag for {store}") if old else NewLink(page)


def _layers(link: AffiliateLink | None) -> Iterator[AffiliateLink]:
    while link:
        yield link
        link = link.inner


def retagged(url: str, old_id: str, new_id: str, classifier: Classifier) -> str | None:
    """None if the link does not carry `old_id`, at any depth."""
    layers = list(_layers(classifier.classify(url)))
    carrier = next((link for link in layers if _carries(link, old_id)), None)
    if carrier is None:
        return None
    store = id_scope(carrier) if carrier.route is Route.AMAZON else None
    if store and tag_fits_store(new_id, store) is False:
        raise InvalidInput(f"{new_id} is a tag of another Amazon store, and would earn nothing on {store}.")
    wanted = [new_id if link is carrier else link.publisher_id for link in layers]
    spelling = "".join(
        letter if letter.isalnum() else f"(?:{re.escape(letter)}|%(?:25)*{ord(letter):02X})"
        for letter in old_id
    )
    # The ID's text may stand elsewhere in the address too, so each place is tried and the result read back.
    for found in islice(re.finditer(spelling, url, re.IGNORECASE), _MOST_TRIES):
        written = quote(new_id, safe="*") if "%" in found[0] else new_id
        attempt = url[: found.start()] + written + url[found.end() :]
        if [link.publisher_id for link in _layers(classifier.classify(attempt))] == wanted:
            return re.sub(rf"(?<=[?&;]tag=){spelling}(?=[&#]|$)", new_id, attempt) if store else attempt
    raise InvalidInput(
        f"{new_id} does not have the form of a publisher ID in {network_name(carrier.network)}."
    )


def _carries(link: AffiliateLink, publisher_id: str) -> bool:
    if link.route is Route.AMAZON:
        return (link.publisher_id or "").lower() == publisher_id.lower()
    return link.publisher_id == publisher_id and link.network != "amazon-attribution"  # its tag is fixed


def is_for_shop(destination: str, shop: str) -> bool:
    """`shop` is as typed: a host or an address."""
    return _shop(destination) == _shop(checked_address(shop, "shop"))


def check_example(like: str, shop: str, classifier: Classifier) -> str:
    """The example's address, if links to the shop can be made from it."""
    home, example = checked_address(shop, "shop"), checked_address(like, "like")
    link = classifier.classify(example)
    if link is None or link.route is Route.SHORT:
        fault = "is a short link, which hides how it is made" if link else "is not an affiliate link"
        raise InvalidInput(f"The example {fault}. Paste a full link from the new network.", "like")
    if link.destination and not is_for_shop(link.destination, home):
        raise InvalidInput(f"The example leads to {_shop(link.destination)}, not {_shop(home)}.", "like")
    if not wrapped(link, link.destination or home, classifier):
        raise InvalidInput(
            f"This kind of {network_name(link.network)} link cannot be pointed at another page. "
            "Make a deep link to one of the shop's products, and paste that.",
            "like",
        )
    return example


def moved(url: str, like: str, classifier: Classifier) -> str:
    """The link's page and sub-IDs, in the programme of an example that passed `check_example`."""
    link, example = classifier.classify(url), classifier.classify(like)
    page = link.destination if link else url
    if not page:
        raise InvalidInput("The link hides which page it leads to, so it must be made anew by hand.")
    if example and example.destination and _shop(example.destination) != _shop(page):
        raise InvalidInput(
            f"The link leads to {_shop(page)}, and the example to {_shop(example.destination)}."
        )
    sub_ids = next((layer.sub_ids for layer in _layers(link) if layer.sub_ids), ())
    labelled = example and classifier.classify(with_sub_ids(example, sub_ids))
    if not (labelled and (new := wrapped(labelled, page, classifier))):
        raise InvalidInput("This page's address does not fit in a link like the example.")
    return new
