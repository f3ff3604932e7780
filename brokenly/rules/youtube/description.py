"""The links in a video's description, found where YouTube makes them clickable."""

from brokenly.model.links import Anchor
from brokenly.rules.edits.prose import label_of, split_at_addresses


def anchors_in(description: str) -> list[Anchor]:
    """Each is labelled by the words before it, or else those after it or on the line above."""
    anchors, above = [], ""
    for line in description.splitlines():
        words, addresses = split_at_addresses(line)
        labels = list(map(label_of, words))
        for index, url in enumerate(addresses):
            anchors.append(Anchor(url, labels[index] or labels[index + 1] or above, takes_rel=False))
        above = "" if addresses else labels[0]
    return list(dict.fromkeys(anchors))
