import pytest

from brokenly.service.actions.links import rescan_job
from brokenly.service.workers.scheduler import start_due_jobs
from brokenly.store.scanning import jobs
from tests.support.folders import DEAD, OTHER, SOUND


def test_a_schedule_scans_the_folder_and_the_digest_names_the_line(scan, db, folder, command):
    folder.write({"posts/a.md": f"# Pans\n\n[Pan]({DEAD})"})
    assert command("site", "add", folder, "--host-delay", 0).returncode == 0
    start_due_jobs(db)
    [job] = jobs.active_jobs(db)
    [placement] = scan.run(job).links[DEAD]["placements"]
    assert (placement["page"], placement["line"]) == ("posts/a.md", 3)
    for line in (("site", "report", folder), ("site", "report", folder, "--format", "csv")):
        assert "posts/a.md:3" in command(*line).stdout
    assert "posts/a.md:3" in command("digest", "--preview").stdout


def test_a_rescan_reads_only_its_file(scan, db, folder):
    folder.write({"a.md": DEAD, "b.md": SOUND})
    site = scan(str(folder)).site
    folder.write({"a.md": OTHER, "b.md": ""})
    rescanned = scan.run(jobs.take_job(db, rescan_job(db, site, "a.md")))
    assert (list(rescanned.pages), rescanned.statuses) == (["a.md"], {SOUND: "healthy", OTHER: "healthy"})


@pytest.mark.parametrize("name", ["deleted.md", ".hidden.md", "notes.txt"])
def test_a_rescan_of_what_cannot_be_read_fails_and_retires_nothing(scan, db, folder, name):
    folder.write({"deleted.md": DEAD, ".hidden.md": SOUND, "notes.txt": SOUND})
    site = scan(str(folder)).site
    (folder.root / "deleted.md").unlink()
    rescanned = scan.run(jobs.take_job(db, rescan_job(db, site, name)))
    assert name in rescanned.job.error
    assert list(rescanned.links) == [DEAD]
