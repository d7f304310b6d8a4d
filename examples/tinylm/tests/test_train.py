import pytest

from tinylm.config import load_config
from tinylm.sharding import fill_sizes
from tinylm.train import train

pytestmark = pytest.mark.needs_jax


@pytest.fixture
def config():
    return load_config()


def test_loss_falls(config):
    losses = train(config)
    assert losses[-1] < losses[0]


def test_one_axis_takes_the_rest():
    assert fill_sizes([-1, 2], 8) == [4, 2]
