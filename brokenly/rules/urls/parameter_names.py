"""What a parameter's name says: that it tracks a visitor, or names a page. All are in lower case."""

from brokenly.rules.affiliate.networks import CLICK_IDS
from brokenly.rules.word_sets import word_set

# These track on one site, and on another name something: `ref` a part, `scid` a subcategory, `pk_id` a row.
_AMBIGUOUS = word_set("""ref referrer source sid subid affid siteid publisherid scid sc2id cuid dci hop hopid
    maf a8 affc pscd terminal_id transaction_id session_id sessionid""")
_AMBIGUOUS_PREFIXES = ("pk_", "mc_", "aff_", "_ga", "_hs")
_TRACKING = (CLICK_IDS - _AMBIGUOUS) | word_set("""gclid gclsrc gbraid wbraid gad_source gad_campaignid dclid
    srsltid _ga _gl fbclid igshid msclkid ttclid twclid yclid epik click_id ref_ ck_subscriber_id mc_cid
    mc_eid _hsenc _hsmi pk_campaign pk_cpn pk_kwd pk_keyword pk_source pk_medium pk_content pk_cid pk_vid
    pk_abe pk_abv jsessionid phpsessid oscsid zenid""")
_TRACKING_PREFIXES = ("utm_", "mtm_", "pf_rd_", "pd_rd_")

# One post or product, whatever else the query holds.
_ITEM_IDS = word_set("""p id page_id pageid post_id attachment_id product_id products_id productid prodid
    id_product item_id itemid goods_id""")
_LISTINGS = word_set("cat page paged")
# A page, or else a filter or a choice on the page at the bare path.
_SELECTORS = word_set("""post article product prod item sku asin isbn model category category_id id_category
    cpath route main_page controller node hid appid""")
SEARCH_KEYS = word_set("""s q k query search keyword keywords search_query searchterm searchtext search_term
    ssearch field-keywords term ntt _nkw""")

# At a shop `tag` is an affiliate's and `t` a time. On a blog or forum they are an archive and a topic.
SHOP_PAGE_KEYS = _ITEM_IDS | _LISTINGS | _SELECTORS
BLOG_PAGE_KEYS = SHOP_PAGE_KEYS | word_set("tag t f topic title name slug pg")
BLOG_POST_KEYS = _ITEM_IDS | {"t"}
# With one of these, an address on a blog is never the page at its bare path.
OTHER_PAGE_KEYS = _ITEM_IDS | _LISTINGS | {"tag", "s"}


def is_tracking(name: str) -> bool:
    """On any site, so the address leads to the same page without it."""
    return name in _TRACKING or name.startswith(_TRACKING_PREFIXES)


def may_be_tracking(name: str) -> bool:
    """Its coming or going in a redirect says nothing. It may still tell two products apart."""
    return is_tracking(name) or name in _AMBIGUOUS or name.startswith(_AMBIGUOUS_PREFIXES)
