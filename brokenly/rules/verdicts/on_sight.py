"""Links whose address alone shows that they fail, so that they are never requested."""

from brokenly.model.verdict import Verdict
from brokenly.rules.amazon.widgets import retired_widget
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.verdicts.reasons import verdict_for


def verdict_on_sight(url: str) -> Verdict | None:
    if meant := corrected(url):
        return verdict_for("mistyped", corrected=meant)
    if widget := retired_widget(url):
        thing = "picture" if widget.is_picture else "product box"
        return verdict_for("retired_widget", thing=thing, product=widget.product.url)
    return None
