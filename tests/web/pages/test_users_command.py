import pytest
from typer.testing import CliRunner

from brokenly.cli.users import app as users
from brokenly.model.errors import Conflict, InvalidInput, NotFound
from brokenly.store.accounts.accounts import add_account
from tests.support.visitor import EMAIL, PASSWORD


def run(*arguments, stdin=PASSWORD):
    return CliRunner().invoke(users, arguments, input=f"{stdin}\r\n", catch_exceptions=False).output


async def test_a_user_is_added_listed_given_a_password_and_removed(db, stranger):
    add_account(db, "studio")
    run("add", EMAIL, "--account", "studio", "--password-stdin")
    assert (run("list"), run("list", "--account", "default")) == (f"{EMAIL}\tstudio\n", "")
    assert (await stranger.sign_in()).path == "/"
    run("password", EMAIL, "--password-stdin", stdin="another long password")
    assert (await stranger.get("/")).path == "/sign-in"
    assert (await stranger.sign_in(password="another long password")).path == "/"
    run("remove", EMAIL)
    assert (await stranger.get("/")).path == "/sign-in"


@pytest.mark.parametrize(
    ("arguments", "stdin", "error", "cause"),
    [
        (("add", EMAIL.upper(), "--password-stdin"), PASSWORD, Conflict, "already a user"),
        (("add", "nobody", "--password-stdin"), PASSWORD, InvalidInput, "not an email address"),
        (("add", "new@example.com", "--password-stdin"), "short", InvalidInput, "10 to"),
        (("add", "new@example.com"), "", InvalidInput, "10 to"),
        (("remove", "new@example.com"), "", NotFound, "no user"),
    ],
)
def test_bad_input_names_the_cause(user, arguments, stdin, error, cause):
    with pytest.raises(error, match=cause):
        run(*arguments, stdin=stdin)
