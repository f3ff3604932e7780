"""From all that a page shows of its stock to one answer. Where the signs disagree there is none."""

from brokenly.model.trace import Stock
from brokenly.rules.landing.buy_box import BuyBox
from brokenly.rules.landing.offers import Statement

_IN, _OUT = Stock.IN_STOCK, Stock.OUT_OF_STOCK


def stock_from(data: Statement, platform: Statement, box: BuyBox, *, names_variant: bool) -> Stock | None:
    """`data` is what the page tells search engines, and `platform` what it tells its own scripts."""
    stated = data.stock
    variant_speaks = platform.is_exact or (data.is_general and stated is _IN and box.sold_out_button)
    if names_variant and not data.is_exact and (variant_speaks or data.is_mixed):
        stated = None  # it may be about other variants
    refusal = stated if stated is Stock.DISCONTINUED else _OUT

    if platform.stock is _OUT:
        # Many themes leave the button working until a script has read this very data.
        objects = stated is _IN or box.marked_buyable or (box.working_button and box.takes_orders_ahead)
        return None if objects else refusal
    if platform.stock is _IN:
        if box.working_button or (platform.is_mixed and not platform.is_exact):
            return _IN
        return None if box.is_firmly_out or stated not in (None, _IN) else _IN
    if stated is _IN:
        # A page opens on one variant, which may be the one that has run out.
        only_notifies = box.offers_to_notify and not box.has_button
        refuses = box.is_firmly_out or box.says_sold_out or box.says_not_now or only_notifies
        objects = box.sold_out_button or (refuses and not box.working_button)
        return None if objects and (data.is_exact or not data.is_mixed) else _IN
    if stated:
        objects = box.working_button or box.marked_buyable or box.says_in_stock or box.may_be_had
        return None if objects else refusal
    return _shown(box)


def _shown(box: BuyBox) -> Stock | None:
    says_in = box.says_in_stock or box.marked_buyable
    if box.working_button:
        if box.is_firmly_out or box.says_sold_out:
            return _IN if box.takes_orders_ahead or (says_in and not box.is_firmly_out) else None
        return _IN
    if says_in:
        return None if box.is_firmly_out or box.says_sold_out else _IN
    if box.may_be_had or (box.takes_orders_ahead and not box.sold_out_button):
        return None
    if box.is_firmly_out:
        return _OUT
    is_borne_out = box.disabled_button or box.offers_to_notify or box.has_price or box.on_product_template
    return (
        _OUT
        if (box.says_sold_out or box.named_sold_out) and is_borne_out and not box.asks_for_choice
        else None
    )
