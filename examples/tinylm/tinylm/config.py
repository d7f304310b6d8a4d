"""Loads and validates the YAML configuration."""

import dataclasses
import os
from pathlib import Path
from typing import Any

import yaml

CONFIG_FOLDER = Path(__file__).parent.parent / "configs"


@dataclasses.dataclass
class Config:
    """Every setting of a run."""

    vocab_size: int
    embed_dim: int
    mlp_dim: int
    use_remat: bool
    batch_size: int
    sequence_length: int
    steps: int
    learning_rate: float
    warmup_steps: int
    mesh_axes: list[str]
    ici_data_parallelism: int
    ici_tensor_parallelism: int
    logical_axis_rules: list[Any]
    tokens_per_step: int = 0

    def __post_init__(self) -> None:
        if self.warmup_steps > self.steps:
            raise ValueError("the warm-up is longer than the run")
        self.tokens_per_step = self.batch_size * self.sequence_length


def read_values(name: str) -> dict[str, Any]:
    """Read a file from the config folder, on top of the file that its `base_config` names."""
    with open(CONFIG_FOLDER / name) as file:
        values = yaml.safe_load(file)
    base = values.pop("base_config", None)
    return {**read_values(base), **values} if base else values


def load_config(name: str = "base.yml") -> Config:
    """Load a configuration.

    Args:
        name: A file in the config folder.

    Returns:
        The settings, with `steps` taken from the environment if it is set there.
    """
    values = read_values(name)
    values["steps"] = int(os.environ.get("TINYLM_STEPS", values["steps"]))
    return Config(**values)
