import json
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from brokenly.cli.main import command_line
from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.fixing import Wish
from brokenly.pipeline.fixing import replacements, stages
from brokenly.pipeline.fixing.files import FilesEditor
from brokenly.service.actions import fixing, sites
from brokenly.store import database
from brokenly.store.database import StoreUnavailable
from brokenly.store.fixing import site_links
from brokenly.store.queries import fixes
from brokenly.store.tables.jobs import JOBS
from brokenly.web.api.calls.edits import EditedLinkData
from tests.support import markup
from tests.support.folders import DEAD, OTHER, SOUND
from tests.support.internet import Reply, redirect


@pytest.fixture
def fix(scan, folder):
    def run(verb, *arguments):
        line = ["fix", verb, str(folder), *map(str, arguments), "--format", "json"]
        return json.loads(CliRunner().invoke(command_line(), line, catch_exceptions=False).stdout)

    return run


@pytest.fixture
def publish(scan, folder):
    def run(files):
        folder.write(files)
        site = scan(str(folder)).site
        return sites.set_options(scan.db, site, {"host_delay": 0}, by_operator=True)

    return run


def states(batch):
    return {place["url"]: place["state"] for place in batch["places"]}


def statuses(folder):
    shown = CliRunner().invoke(command_line(), ["site", "report", str(folder), "--format", "json"]).stdout
    return {link["url"]: link["status"] for link in json.loads(shown)["links"]}


def test_files_however_saved_are_previewed_changed_only_in_the_link_and_put_back(fix, publish, folder):
    def saved(link):
        text = f"---\r\ntitle: Café\r\n---\r\n[Café]({link})\n\n    {DEAD}\r\nEnd"
        return {f"{encoding}.MD": text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "latin-1")}

    def on_disk():
        return {name: folder.read(name) for name in saved("")}

    publish(saved(DEAD))
    preview = fix("replace", DEAD, SOUND)
    assert (set(states(preview).values()), on_disk()) == ({"planned"}, saved(DEAD))
    assert {(place["title"], place["mentions"][0]["words"]) for place in preview["places"]} == {("Café",) * 2}
    assert states(fix("apply", preview["id"])) == dict.fromkeys(saved(""), "fixed")
    assert (on_disk(), statuses(folder)) == (saved(SOUND), {SOUND: "healthy"})
    assert set(states(fix("undo")).values()) == {"undone"}
    assert (on_disk(), statuses(folder)) == (saved(DEAD), {DEAD: "unavailable"})


def test_unlinking_and_an_undo_that_keeps_later_edits(fix, publish, folder):
    post = f"We all like to use [this pan][1] at home.\n\nThat is all for today.\n\n[1]: {DEAD}\n"
    publish({"a.md": post, "b.md": f"---\nbuy: {DEAD}\n---\n"})
    assert states(fix("unlink", DEAD, "--apply")) == {"a.md": "fixed", "b.md": "left"}
    assert folder.read("a.md") == b"We all like to use this pan at home.\n\nThat is all for today.\n\n"
    folder.write({"a.md": b"# Pans\n" + folder.read("a.md")})
    fix("undo")
    assert folder.read("a.md").decode() == f"# Pans\n{post}"


def test_import_retag_and_tidy(fix, publish, folder, tmp_path):
    publish({"a.mdx": f'<Buy href="{DEAD}" /> [b](h{OTHER}) [c]({SOUND}) <a href="{SOUND}">d</a>'})
    (tmp_path / "fixes.csv").write_text(f"url,replace_with\n{DEAD},{OTHER}\n")
    tag = SOUND.partition("tag=")[2]
    for step in (("import", tmp_path / "fixes.csv"), ("tidy",), ("retag", tag, "new-20")):
        assert states(fix(*step, "--apply")) == {"a.mdx": "fixed"}
    mended = f'<Buy href="{OTHER}" /> [b]({OTHER}) [c]({SOUND}) <a href="{SOUND}" rel="sponsored">d</a>'
    assert folder.read("a.mdx").decode() == mended.replace(tag, "new-20")


def test_moving_a_shop_to_another_network(fix, publish, folder, internet):
    page = "https://stoves.com/products/one"
    internet.routes[page] = markup.page("Stove")
    publish({"a.md": "[Stove](https://www.shareasale.com/r.cfm?b=1&u=2&m=3&urllink=stoves.com/products/one)"})
    like = markup.awin("https://stoves.com/")
    assert states(fix("move", "--shop", "stoves.com", "--like", like, "--apply")) == {"a.md": "fixed"}
    assert folder.read("a.md").decode() == f"[Stove]({markup.awin(page)})"


def test_a_file_that_is_read_only_or_has_become_a_link_is_left(fix, publish, folder, tmp_path):
    publish(dict.fromkeys(("locked.md", "swapped.md", "plain.md", "../outside.md"), f"[a]({DEAD})"))
    (folder.root / "locked.md").chmod(0o444)
    preview = fix("replace", DEAD, SOUND)
    (folder.root / "swapped.md").unlink()
    (folder.root / "swapped.md").symlink_to("../outside.md")
    assert states(fix("apply", preview["id"])) == {
        "locked.md": "left",
        "swapped.md": "left",
        "plain.md": "fixed",
    }
    assert folder.read("locked.md") == folder.read("../outside.md") == f"[a]({DEAD})".encode()


def test_only_the_command_line_can_preview_apply_or_undo(fix, publish, db):
    site = publish({"a.md": f"[a]({DEAD}) [b]({OTHER})"})
    fix("unlink", OTHER, "--apply")
    previewed = fix("unlink", DEAD)["id"]
    for step in (
        lambda: fixing.preview(db, site, fixing.tidying(), "the web"),
        lambda: fixing.apply(db, site, previewed, "the web"),
        lambda: fixing.undo(db, site, None, "the web"),
    ):
        with pytest.raises(Conflict, match="only the command line"):
            step()


@pytest.mark.parametrize(("leads_to", "earns"), [(SOUND, True), (SOUND.partition("?")[0], False)])
def test_a_short_link_that_hides_no_tag_is_said_to_earn_nothing(fix, publish, internet, leads_to, earns):
    internet.routes["https://a.co/d/3abc"] = redirect(leads_to)
    publish({"pans.md": f"[A pan]({DEAD})"})
    [link] = fix("replace", DEAD, "https://a.co/d/3abc")["links"]
    assert (link["earns"], "earns nothing" in (link["note"] or "")) == (earns, not earns)


@pytest.mark.parametrize(
    ("answer", "is_fixed"), [(markup.product(), True), (Reply(404), False), (Reply(403), False)]
)
@pytest.mark.both_databases
def test_a_plain_replacement_is_a_fix_only_if_it_works(
    fix, publish, folder, db, internet, scan, answer, is_fixed
):
    internet.routes[plain := "https://stoves.com/products/one"] = answer
    site = publish({"pans.md": f"[A pan]({DEAD}) and [a lid]({SOUND})"})
    fix("replace", DEAD, plain, "--apply", "--insist")
    assert plain in folder.read("pans.md").decode()
    for _ in range(2):
        assert [one.link.url for one in fixes.list_fixes(db, site.id, 0, 10)[0]] == [DEAD] * is_fixed
        scan(str(folder))
    fix("undo")
    assert statuses(folder) == {DEAD: "unavailable", SOUND: "healthy"}


def test_unlinking_names_a_bare_address_that_stays_beside_the_link(fix, publish, folder):
    publish({"a.md": f"[Pan]({DEAD})\n\nBuy at {DEAD} today"})
    [place] = fix("unlink", DEAD, "--apply")["places"]
    assert folder.read("a.md").decode() == f"Pan\n\nBuy at {DEAD} today"
    assert [bool(mention["left"]) for mention in place["mentions"]] == [False, True]
    assert place["state"] != "fixed" and "cache" not in place["reason"]


def test_an_undo_that_took_nothing_back_is_not_called_undone(fix, publish, folder, command):
    publish({"a.md": f"See [the pan]({DEAD})."})
    fix("replace", DEAD, SOUND, "--apply")
    folder.write({"a.md": f"See [the pan]({OTHER})."})
    said = command("fix", "undo", folder).stdout
    assert f"the link that was {DEAD}, or" in said and "give its ID" in said
    listed = command("fix", "list", folder).stdout
    assert "Undo failed" in listed and "Undone" not in listed


def test_a_folder_that_is_misnamed_or_unscanned_gets_a_way_forward(folder, command):
    assert "./content for a folder" in command("scan", "content").stderr
    assert "Scan it first" in command("fix", "unlink", folder, DEAD).stderr


def test_a_preview_gives_each_links_line(fix, publish, folder, command):
    publish({"a.md": f"---\r\ntitle: Pans\r\n---\r\n[Pan]({DEAD})\r\n\r\nOr <a href='{DEAD}'>this</a>."})
    [place] = fix("unlink", DEAD)["places"]
    assert [mention["line"] for mention in place["mentions"]] == [4, 6]
    assert "1. line 6: Or [this]." in command("fix", "unlink", folder, DEAD).stdout


def test_a_link_that_stays_in_front_matter_is_why_an_unlink_is_not_confirmed(fix, publish):
    publish({"a.md": f"---\nbuy: {DEAD}\n---\nWe like [this pan]({DEAD}).\n"})
    [place] = fix("unlink", DEAD, "--apply")["places"]
    assert place["state"] == "saved" and "a link was left in it" in place["reason"]


def test_insisting_on_a_batch_that_has_been_applied_is_refused_and_not_passed_over(
    fix, publish, folder, scan
):
    site = publish({"a.md": f"[Pan]({DEAD}) and [pot]({OTHER})"})
    folder.write({"wishes.csv": f"url,replace_with\n{DEAD},{SOUND}\n{OTHER},{DEAD}"})
    batch = fix("import", f"{folder}/wishes.csv", "--apply")
    with pytest.raises(Conflict, match="make its edit anew"):
        fixing.apply(scan.db, site, batch["id"], "us", {link["id"] for link in batch["links"]})


def test_a_batch_of_more_links_than_one_insert_takes_changes_them_all(fix, publish, folder, monkeypatch):
    monkeypatch.setattr(database, "_CHUNK", 2)
    text = "\n\n".join(f"[Pan {n}]({SOUND}&ascsubtag={n})" for n in range(5))
    publish({"a.md": text})
    fix("retag", "campfire-20", "embers-20", "--apply")
    assert folder.read("a.md").decode() == text.replace("campfire-20", "embers-20") != text


def test_a_refused_replacement_is_shown_with_the_command_that_writes_it(publish, folder):
    site = publish({"a.md": f"[Pot]({OTHER})"})
    printed = CliRunner().invoke(command_line(), ["fix", "replace", str(folder), OTHER, DEAD]).stdout
    assert printed.endswith(f"brokenly fix apply {site.domain} 1 --insist\n")


def test_a_bad_replacement_is_blamed_on_its_own_field():
    with pytest.raises(InvalidInput) as refusal:
        fixing.replacing([Wish(DEAD, "two words")])
    assert refusal.value.field == "replace_with"


def test_the_command_line_gives_a_link_the_fields_that_the_api_does(fix, publish):
    publish({"a.md": f"[Pot]({OTHER})"})
    [link] = fix("replace", OTHER, DEAD)["links"]
    assert link.keys() == EditedLinkData.model_fields.keys() and link["can_insist"] is True


def fixed(db, site):
    return [one.link.url for one in fixes.list_fixes(db, site.id, 0, 10)[0]]


@pytest.mark.parametrize("since", ["a scan", "a day"])
def test_applying_again_does_not_pass_the_preview_off_as_a_new_check(
    fix, publish, folder, scan, internet, monkeypatch, since
):
    publish(dict.fromkeys(("a.md", "b.md"), f"[Pan]({DEAD})"))
    batch = fix("replace", DEAD, SOUND)["id"]
    folder.write({"b.md": "Nothing"})
    if since == "a scan":
        fix("apply", batch)
    internet.routes[markup.amazon_page(1)] = Reply(404)
    if since == "a scan":
        scan(str(folder))
    else:
        monkeypatch.setattr(replacements, "PREVIEW_LASTS", timedelta(0))
    fix("apply", batch)
    assert statuses(folder) == {SOUND: "unavailable"}


def test_applying_again_costs_no_further_click(fix, publish, folder, internet):
    internet.routes[page := "https://stoves.com/products/one"] = markup.product()
    publish(dict.fromkeys(("a.md", "b.md"), f"[Pan]({DEAD})"))
    batch = fix("replace", DEAD, markup.awin(page))["id"]
    folder.write({"b.md": "Nothing"})
    for _ in range(2):
        fix("apply", batch)
    assert (statuses(folder), len(internet.asked("awin1"))) == ({markup.awin(page): "healthy"}, 1)


@pytest.mark.parametrize("wrapped", [markup.awin, str])
def test_a_replacement_that_looks_like_its_shops_missing_page_is_no_fix(
    fix, publish, db, internet, monkeypatch, wrapped
):
    monkeypatch.setattr("secrets.randbelow", lambda _: 7)
    thin = "<title>Stoves</title><h1>Hmm</h1><p>Have a look around our lovely range of outdoor things today."
    page, made_up = (f"https://stoves.com/products/{name}" for name in ("one", "brokenly-missing-7"))
    internet.routes |= {page: thin, made_up: thin}
    site = publish({"a.md": f"[Pan]({DEAD}) [Lid]({SOUND})"})
    [link] = fix("replace", DEAD, wrapped(page), "--apply")["links"]
    assert (link["status"], fixed(db, site)) == ("could_not_verify", [])


@pytest.mark.both_databases
@pytest.mark.parametrize("history", ["another post dropped it", "the page is not read again"])
def test_a_dead_plain_replacement_never_passes_for_a_removal(
    fix, publish, folder, db, scan, monkeypatch, history
):
    site = publish({"a.md": f"[Pan]({DEAD})", "b.md": f"[Pan]({DEAD}) [Lid]({SOUND})"})
    if history == "another post dropped it":
        publish({"a.md": "Nothing"})
    else:
        monkeypatch.setattr(site_links, "known_among", lambda *_: [])
    fix("replace", DEAD, "https://stoves.com/products/gone", "--apply", "--insist")
    for _ in range(2):
        assert DEAD not in scan(str(folder)).links and not fixed(db, site)


def test_a_dead_replacement_that_was_undone_does_not_keep_a_later_fix_off_the_list(fix, publish, folder, db):
    site = publish({"a.md": f"[Pan]({DEAD})", "b.md": f"[Pan]({DEAD}) [Lid]({SOUND})"})
    (folder.root / "b.md").chmod(0o444)
    fix("replace", DEAD, "https://stoves.com/products/gone", "--apply", "--insist")
    fix("undo")
    (folder.root / "b.md").chmod(0o644)
    fix("replace", DEAD, OTHER, "--apply")
    assert fixed(db, site) == [DEAD]


def test_a_batch_that_a_harmful_save_halted_stays_so_when_its_job_resumes(
    fix, publish, folder, db, monkeypatch
):
    publish(dict.fromkeys(("a.md", "b.md"), f"[Pan]({DEAD})"))
    batch = fix("replace", DEAD, SOUND)["id"]

    async def interrupted(*_):
        raise StoreUnavailable("The database is away.")

    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr(FilesEditor, "may_have_harmed", lambda *_: True)
        patch.setattr(stages, "confirm", interrupted)
        fix("apply", batch)
    with db.write() as session:
        database.run(session, JOBS.update().values(runner=None))
    assert states(fix("apply", batch)) == {"a.md": "harmed", "b.md": "left"}
    assert states(fix("apply", batch)) == {"a.md": "harmed", "b.md": "fixed"}
