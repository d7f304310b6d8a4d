from tinylm.config import load_config


def test_child_file_wins():
    config = load_config("wide.yml")
    assert (config.mlp_dim, config.embed_dim) == (128, 16)
