"""A worker refuses a billiard release that lacks the method it overrides."""

import pytest
from billiard.pool import Worker

from nightchart.errors import NightchartError
from workers.prefork import check_billiard


def test_incompatible_billiard_is_named(monkeypatch):
    check_billiard()
    monkeypatch.delattr(Worker, "_ensure_messages_consumed")
    with pytest.raises(NightchartError, match=r"billiard \S+ is incompatible"):
        check_billiard()
