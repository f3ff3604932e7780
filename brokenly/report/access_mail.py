"""The mail that carries a one-time link."""

from datetime import timedelta

from brokenly.report.content import Email
from brokenly.report.templating import environment
from brokenly.report.wording import duration


def invitation_mail(inviter: str, url: str, life: timedelta) -> Email:
    lead = f"{inviter} invites you to their account in Brokenly, which watches affiliate links."
    end = "If you do not know the sender, ignore this mail."
    return _mail("You are invited to Brokenly", lead, url, life, end)


def reset_mail(url: str, life: timedelta) -> Email:
    lead = "Someone asked to reset the password with which you sign in to Brokenly."
    end = "If it was not you, ignore this mail: your password stays as it is."
    return _mail("Reset your Brokenly password", lead, url, life, end)


def _mail(subject: str, lead: str, url: str, life: timedelta, end: str) -> Email:
    end = f"The link works once, for {duration(life.total_seconds())}. {end}"
    html = environment().get_template("mail/access.html").render(subject=subject, lead=lead, url=url, end=end)
    return Email(subject, f"{lead}\n\nChoose a password: {url}\n\n{end}\n", html)
