"""Every call of the API, a file for each topic."""

from brokenly.web.api.calls import audit, jobs, links, recipients, schedulers, sites, tasks, usage

_TOPICS = (jobs, tasks, sites, links, audit, recipients, schedulers, usage)
ENDPOINTS = tuple(endpoint for topic in _TOPICS for endpoint in topic.endpoints)
