"""Recordings of real NumPy, JAX and PyTorch code. LIBDOC_TORCH_PYTHON names a Python that has PyTorch."""

import json
import os
import sys

import pytest

DEVICES = "JAX_PLATFORMS=cpu XLA_FLAGS=--xla_force_host_platform_device_count=4"


def record(project, command, name="run", environment=""):
    return project.shell(f"{environment} '{project.binary}' record --name {name} -- {command}")


def page(project, source):
    project.run("generate", "--all")
    return (project.root / f"Library/{source}.md").read_text()


def stored(project, name="run"):
    return json.loads((project.root / f"Library/recordings/{name}.json").read_text())


def test_the_examples_recordings_are_what_a_run_gives_today(project):
    def without_times(name):
        recording = stored(project, name)
        for function in recording["functions"]:
            function["counts"] = function.get("counts", {}).get("calls")
        return recording

    for name, command in [("wide", "python -m tinylm.train --config wide.yml"), ("tests", "python -m pytest -q")]:
        committed = without_times(name)
        (project.root / f"Library/recordings/{name}.json").unlink()
        record(project, command, name, DEVICES)
        assert without_times(name) == committed


def test_jax_shows_specs_inside_containers_and_on_steps_and_calls_tracing_by_its_name(make_project):
    project = make_project("""--- net.py
import dataclasses, jax, numpy as np, jax.numpy as jnp
from jax.sharding import Mesh, NamedSharding, PartitionSpec as P
mesh = Mesh(np.array(jax.devices()).reshape(2, 2), ("fsdp", "tensor"))

@dataclasses.dataclass
class Batch:
    tokens: object

def layer(x, weights):
    h = jnp.tanh(x @ weights["up"])
    h = jax.lax.with_sharding_constraint(h, NamedSharding(mesh, P("fsdp", None, "tensor")))
    y = h.sum(-1) * h.max()
    return y + 1

def load(batch, by_user):
    return batch.tokens, None

for length in (8, 16):
    x = jax.device_put(jnp.ones((4, length, 2), jnp.bfloat16), NamedSharding(mesh, P("fsdp")))
    with jax.transfer_guard_device_to_host("disallow"):
        load(Batch(x), {"ali" + "ce": np.zeros(3)})
        jax.jit(layer)(x, {"up": jnp.ones((2, 6), jnp.bfloat16)})""")
    assert "warning" not in record(project, "python net.py", environment=DEVICES)
    text = page(project, "net.py")
    assert "`Batch` with `.tokens`: `bfloat16[4, varies, 2]`, sharded `(fsdp, None, None)`" in text
    assert '`dict` with `["up"]`: `bfloat16[2, 6]`' in text
    assert "→ h  ⟨bfloat16[4, varies, 6], sharded (fsdp, None, tensor)⟩" in text
    assert "`[*]`: `float64[3]`" in text and "alice" not in json.dumps(stored(project))
    counts = {function["name"]: function.get("counts") for function in stored(project)["functions"]}
    assert "microseconds" not in counts["layer"] and "tracing_microseconds" not in counts["load"]
    assert "of tracing time" in text


@pytest.mark.skipif("LIBDOC_TORCH_PYTHON" not in os.environ, reason="needs a Python with PyTorch")
def test_pytorch_shows_shapes_and_placements_and_no_subclass_notices(make_project):
    project = make_project("""--- net.py
import os, torch
import torch.distributed as dist
from torch.distributed.tensor import Shard, distribute_tensor, init_device_mesh

class Wary(torch.Tensor):
    @classmethod
    def __torch_function__(cls, *_, **__):
        os._exit(9)

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.down = torch.nn.Linear(4, 16), torch.nn.Linear(16, 2)

    def forward(self, x):
        h = torch.relu(self.up(x))
        y = self.down(h) + h.mean()
        return y

def take(wary, split): ...

Net()(torch.ones(8, 4)).sum().backward()
dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
mesh = init_device_mesh("cpu", (1,), mesh_dim_names=("tp",))
take(torch.ones(3).as_subclass(Wary), distribute_tensor(torch.ones(2, 6), mesh, [Shard(1)]))
dist.destroy_process_group()""")
    assert "warning: the" not in record(
        project, f"env GLOO_SOCKET_IFNAME=lo {os.environ['LIBDOC_TORCH_PYTHON']} net.py"
    )
    text = page(project, "net.py")
    assert "| `x` | `float32[8, 4]` |" in text
    assert "→ h  ⟨float32[8, 16]⟩" in text
    assert "`float32[3]` or `Wary`" in text
    assert "`float32[2, 6]`, sharded `(None, tp)`" in text


@pytest.mark.parametrize("core", ["ctrace", "sysmon"])
def test_pytest_is_recorded_beside_coverage_without_the_ids_of_parameters(make_project, core):
    project = make_project("""--- kiln.py
def heat(by):
    hotter = by + by
    return hotter

def cool():
    return 0
--- tests/test_kiln.py
import numpy, pytest, kiln
@pytest.mark.parametrize("by", ["sec" + "ret", numpy.ones(2)])
def test_heat(by):
    kiln.heat(by)""")
    command = f"{sys.executable} -m coverage run --include kiln.py -m pytest -q"
    reports = []
    for prefix in ("", f"'{project.binary}' record --name run --"):
        project.shell(f"COVERAGE_CORE={core} {prefix} {command}")
        reports.append(project.shell("python -m coverage report -m"))
    assert reports[0] == reports[1] and "80%" in reports[0]
    assert stored(project)["tests"] == ["tests/test_kiln.py::test_heat"]
    assert "No recorded test ran `cool`." in page(project, "kiln.py")
