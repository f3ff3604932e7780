from tests.support import markup


async def test_the_audit_names_readers_links_and_posts_that_hide_links(internet, scan, owner):
    theirs = markup.amazon_link(2, tag="reader-20")
    comment = f'<a href="{theirs}" rel="ugc">Cheaper here</a>'
    widget = '<div class="shopthepost-widget"></div>'
    stoves = markup.page("Stoves", markup.PROSE + comment + widget)
    internet.publish({"/stoves/": stoves, "/tents/": [markup.amazon_link(1)]})
    html = (await owner.get(f"/sites/{scan().site.id}/audit")).response.text
    assert theirs in html
    assert f'href="{theirs}' not in html  # following it would be a click
    assert "Hidden by an LTK widget" in html
