from collections import Counter

import pytest

from models import GaveUp
from models.model.run import to_the_end
from models.search.turns import Contestant, take_turns


def search(name, turns, log, ending=None):
    for _ in range(turns):
        log[name] += 1
        yield 10
    if ending is GaveUp:
        raise GaveUp(name)
    return ending


def test_work_is_shared_in_proportion_after_the_trial():
    log = Counter()
    main = Contestant(search("main", 120, log, "tour"))
    minor = Contestant(search("minor", 999, log), share=0.1, trial=200)
    assert to_the_end(take_turns([main, minor])) == "tour"
    assert log == {"main": 120, "minor": 20 + 10}


def test_one_that_gives_up_leaves_the_answer_to_the_others():
    log = Counter()
    searches = [search("quits", 1, log, GaveUp), search("refutes", 5, log)]
    assert to_the_end(take_turns(map(Contestant, searches))) is None
    with pytest.raises(GaveUp, match="alone"):
        to_the_end(take_turns([Contestant(search("alone", 1, log, GaveUp))]))
