"""Times previews of 1,000 links in 300 posts of a real WordPress.

python -m benchmarks.fixing

WordPress runs on the same machine, so Brokenly's own share is given as its processor time.
"""

import json
import sys
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.internet import BROKENLY, Internet, staged
from tests.support.wordpress import running_wordpress

POSTS, LINKS, BAR_SECONDS = 300, 1000, 10
PARAGRAPH = (
    f"<!-- wp:paragraph -->\n<p>{'We boiled a litre, and timed it. ' * 12}%s</p>\n<!-- /wp:paragraph -->\n\n"
)
PUBLISH = """kses_remove_filters();
foreach (json_decode(file_get_contents('%s')) as $number => $text)
    wp_insert_post(['post_title' => "Post $number",
        'post_content' => wp_slash($text), 'post_status' => 'publish']);"""


def product(number):
    return f"https://www.amazon.com/dp/B{number:09}"


def link(number):
    return f"{product(number)}?tag=kettles-20&th=1"


def post(number):
    anchors = [f'<a href="{escape(link(one))}">this kettle</a>' for one in range(number, LINKS, POSTS)]
    return "".join(PARAGRAPH % words for words in [*anchors, *[""] * 30])


def main():
    with (
        TemporaryDirectory() as name,
        running_wordpress() as wordpress,
        staged(Internet(1, 1, 0, 0.1)) as stage,
    ):
        stage.environment |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        texts, fixes = Path(name) / "texts.json", Path(name) / "fixes.csv"
        texts.write_text(json.dumps(list(map(post, range(POSTS)))))
        fixes.write_text(
            "url,replace_with\n" + "".join(f"{link(n)},{product(LINKS + n)}\n" for n in range(LINKS))
        )
        wordpress.php(PUBLISH % texts)
        site, password = wordpress.url, wordpress.app_password.encode()
        stage.time(*BROKENLY, "site", "add", site, "--host-delay", 0, "--per-host", 8)
        stage.time(*BROKENLY, "wordpress", "connect", site, "--user", wordpress.user, stdin=password)
        stage.time(*BROKENLY, "scan", site)

        slowest = 0
        for label, command in {
            "retag, which needs no checks": ("retag", site, "kettles-20", "teapots-20"),
            "import, with each replacement checked": ("import", site, fixes),
        }.items():
            timing = stage.time(*BROKENLY, "fix", *command, "--format", "json")
            batch = json.loads(timing.output)
            places, verdicts = batch["places"], {one["status"] for one in batch["links"]}
            assert verdicts in ({None}, {"healthy", "out_of_stock", "unavailable"}), verdicts
            assert (len(places), sum(len(place["mentions"]) for place in places)) == (POSTS, LINKS)
            print(f"{label}: {timing.cpu:.1f} s of processor time, {timing.seconds:.1f} s in all")
            slowest = max(slowest, timing.cpu)
        sys.exit(slowest > BAR_SECONDS)


if __name__ == "__main__":
    main()
