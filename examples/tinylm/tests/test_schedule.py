import pytest

from tinylm.schedule import warmup_cosine


def test_peak_follows_warmup():
    rate = warmup_cosine(2, 0.5, 2, 10)
    assert rate == 0.5


def test_ends_at_floor():
    assert warmup_cosine(10, 0.5, 2, 10, floor=0.1) == 0.1


def test_negative_step():
    with pytest.raises(ValueError):
        warmup_cosine(-1, 0.5, 2, 10)
