import pytest

from brokenly.rules.crawling.cdn import cache_status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, None),
        ({"cf-cache-status": "EXPIRED", "x-cache": "HIT"}, "EXPIRED"),
        ({"cf-cache-status": " ", "x-cache": "MISS, hit"}, "HIT"),
        ({"cf-cache-status": "NONE/UNKNOWN"}, "BYPASS"),
        ({"x-cache": "RefreshHit from cloudfront"}, "HIT"),
        ({"x-cache": "Miss from cloudfront"}, "MISS"),
        ({"x-cache": "Error from cloudfront"}, "BYPASS"),
        ({"x-cache": "TCP_MEM_HIT from a23"}, "HIT"),
        ({"x-cache-remote": "TCP_REFRESH_MISS"}, "MISS"),
        ({"x-vercel-cache": "PRERENDER"}, "PRERENDER"),
        ({"cache-status": 'Origin; fwd=miss, "Edge, Inc"; hit; ttl=5'}, "HIT"),
        ({"cache-status": "Whitehit; fwd=uri-miss"}, "MISS"),
        ({"x-varnish": "12 34"}, "HIT"),
        ({"x-varnish": "12"}, "MISS"),
    ],
)
def test_cache_status(headers, status):
    assert cache_status(headers) == status
