"""Trains the model to count."""

import argparse
import functools

import jax
import jax.numpy as jnp

from tinylm.config import Config, load_config
from tinylm.model import Model, Params
from tinylm.schedule import warmup_cosine
from tinylm.sharding import create_mesh


def loss_fn(params: Params, model: Model, tokens: jax.Array) -> jax.Array:
    """The mean cross-entropy of predicting each token's successor."""
    targets = jax.nn.one_hot((tokens + 1) % model.config.vocab_size, model.config.vocab_size)
    return -jnp.mean(jnp.sum(targets * jax.nn.log_softmax(model(params, tokens)), axis=-1))


def train_step(model: Model, params: Params, tokens: jax.Array, rate: float) -> tuple[Params, jax.Array]:
    """Take one step of gradient descent."""
    loss, gradients = jax.value_and_grad(loss_fn)(params, model, tokens)
    return jax.tree.map(lambda weight, gradient: weight - rate * gradient, params, gradients), loss


def train(config: Config) -> list[float]:
    """Run all steps, and return the loss of each."""
    model = Model(config, create_mesh(config))
    params = model.init(jax.random.key(0))
    tokens = jnp.arange(config.tokens_per_step).reshape(config.batch_size, -1) % config.vocab_size
    step_fn = jax.jit(functools.partial(train_step, model), donate_argnums=0)
    losses = []
    for step in range(config.steps):
        rate = warmup_cosine(step, config.learning_rate, config.warmup_steps, config.steps)
        params, loss = step_fn(params, tokens, rate)
        losses.append(float(jax.device_get(loss)))
    return losses


def main() -> None:
    """Train with the configuration that the command line names."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--config", default="base.yml", help="A file in the config folder.")
    print(train(load_config(parser.parse_args().config)))


if __name__ == "__main__":
    main()
