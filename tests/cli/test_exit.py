from pathlib import Path


def test_a_command_leaves_all_that_it_stored_in_the_database_file(db, command):
    db.close()
    assert command("site", "add", "example.com").returncode == 0
    assert b"example.com" in Path(str(db)).read_bytes()
