"""What forms call the fields that the command line and the API know by other names."""

from brokenly.model.errors import BrokenlyError
from brokenly.report.wording import field_and_fault

LABELS = {
    "clicks": "Clicks on affiliate networks",
    "concurrency": "Pages at once",
    "connections": "Requests at once, in all",
    "exclude": "Never crawl these paths",
    "host_delay": "Seconds between requests",
    "include": "Crawl only these paths",
    "interval": "Scan",
    "max_checks": "Checks per scan",
    "max_pages": "Pages per scan",
    "patterns": "Your own affiliate patterns",
    "per_host": "Requests at once to a host",
    "q": "Search",
    "sections": "Other links",
    "slack_url": "Slack address",
    "timeout": "Timeout in seconds",
    "url": "Address",
    "webhook_url": "Webhook address",
}


def labelled(error: BrokenlyError) -> str:
    """The message, with the field's label in place of the name that it begins with."""
    name, fault = field_and_fault(error)
    return f"{LABELS.get(name) or name.replace('_', ' ').capitalize()}: {fault}" if name else fault
