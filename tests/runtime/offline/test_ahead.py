import itertools
import threading

import pytest

from hinter.runtime.offline.ahead import DEPTH, ahead


def test_items_come_in_order_from_one_other_thread_which_then_ends():
    with ahead(((i, threading.current_thread()) for i in range(20)), "decoder") as items:
        numbers, threads = zip(*items, strict=True)
    (worker,) = set(threads)
    assert numbers == tuple(range(20))
    assert worker.name.startswith("decoder")
    assert not worker.is_alive()


def test_an_error_comes_after_the_items_before_it():
    got = []
    with (
        pytest.raises(ZeroDivisionError),
        ahead((6 // n for n in (3, 2, 0, 1)), "decoder") as items,
    ):
        for item in items:
            got.append(item)
    assert got == [2, 3]


def test_it_runs_a_few_items_ahead_and_closes_a_generator_on_its_own_thread(until):
    made, closers = [], []

    def endless():
        try:
            for number in itertools.count():
                made.append(threading.current_thread())
                yield number
        finally:
            closers.append(threading.current_thread())

    generator = endless()
    with pytest.raises(KeyError), ahead(generator, "drawing") as items:
        assert next(items) == 0
        until(lambda: len(made) > DEPTH)
        raise KeyError
    assert len(made) == DEPTH + 1
    assert closers == made[:1] != [threading.current_thread()]
    assert not closers[0].is_alive()
