"""From a followed link to a status, and from statuses to what people are told."""
