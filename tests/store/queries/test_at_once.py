import pytest

from brokenly.store.queries.at_once import at_once, read_ahead


def test_reads_inside_reads_do_not_wait_for_each_others_threads():
    def leaves(depth):
        return sum(at_once(lambda: leaves(depth - 1), lambda: leaves(depth - 1))) if depth else 1

    assert leaves(8) == 256


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        at_once(lambda: 1, lambda: 1 / 0)


def test_reading_ahead_keeps_the_order_and_takes_only_one_more():
    keys = iter(range(5))
    results = read_ahead(str, keys)
    assert (next(results), next(keys), list(results)) == ("0", 2, ["1", "3", "4"])
