"""An embedding, one hidden layer, and a projection back to the vocabulary."""

import jax
import jax.numpy as jnp
from jax.sharding import Mesh

from tinylm.config import Config
from tinylm.sharding import constrain

Params = dict[str, jax.Array]

INIT_SCALE = 0.1  # Standard deviation of the initial weights.


class Model:
    """Predicts each next token from the current one.

    Attributes:
        config: The sizes of the layers.
        mesh: The devices over which the weights are spread.
    """

    def __init__(self, config: Config, mesh: Mesh) -> None:
        self.config = config
        self.mesh = mesh

    def init(self, key: jax.Array) -> Params:
        """Draw the initial weights."""
        cfg = self.config
        keys = jax.random.split(key, 3)
        embedding = INIT_SCALE * jax.random.normal(keys[0], (cfg.vocab_size, cfg.embed_dim))
        up = INIT_SCALE * jax.random.normal(keys[1], (cfg.embed_dim, cfg.mlp_dim))
        down = INIT_SCALE * jax.random.normal(keys[2], (cfg.mlp_dim, cfg.embed_dim))
        return {
            "embedding": constrain(embedding, ("vocab", "embed"), cfg, self.mesh),
            "up": constrain(up, ("embed", "mlp"), cfg, self.mesh),
            "down": constrain(down, ("mlp", "embed"), cfg, self.mesh),
        }

    def mlp(self, params: Params, x: jax.Array) -> jax.Array:
        """Widen, apply a ReLU, and narrow again."""
        hidden = constrain(jax.nn.relu(x @ params["up"]), ("batch", None, "mlp"), self.config, self.mesh)
        return hidden @ params["down"]

    def __call__(self, params: Params, tokens: jax.Array) -> jax.Array:
        """Give the logits of the next token at each position."""
        x = constrain(jnp.take(params["embedding"], tokens, axis=0), ("batch", None, "embed"), self.config, self.mesh)
        # TODO: add attention, so that a prediction can use more than one token.
        if self.config.use_remat:
            x = x + jax.checkpoint(self.mlp)(params, x)
        else:
            x = x + self.mlp(params, x)
        return x @ params["embedding"].T
