"""Describes a value by its type and its arrays, without running any code of the program or fetching any data.

`isinstance`, `hash` and attribute access can all run a class's own code. So this reads classes through `type`'s
descriptors, and objects through those of the built-in or library class that they derive from.
"""

from __future__ import annotations

import sys
from _weakref import ref
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_ARRAYS = 12
MOST_ITEMS = 32
MOST_VISITS = 120
DEEPEST = 8

bases_of, namespace_of, name_of, module_of = (
    type.__dict__[name].__get__ for name in ("__mro__", "__dict__", "__name__", "__module__")
)
SCALARS = {id(kind) for kind in (type(None), bool, int, float, complex, str, bytes)}
STORAGE_DESCRIPTORS = {id(type(type.__dict__[name])) for name in ("__dict__", "__basicsize__")}

# A tracer does not know the constraint that made it. By `id`, each with a weak reference that tells if it still lives.
constraints: dict[int, tuple[ref[Any], str]] = {}


def uses_arrays() -> bool:
    return "numpy" in sys.modules or "torch" in sys.modules


def package_of(kind: type) -> str:
    try:
        module = module_of(kind)
    except AttributeError:
        return ""
    return module.partition(".")[0] if type(module) is str else ""


def class_attribute(kind: type, name: str) -> Any:
    return next((namespace_of(base)[name] for base in bases_of(kind) if name in namespace_of(base)), None)


def stored(value: object, name: str) -> Any:
    """What the object holds under `name` in a slot or its dictionary, or None."""
    for wanted in (name, "__dict__"):
        descriptor = class_attribute(type(value), wanted)
        if id(type(descriptor)) in STORAGE_DESCRIPTORS:
            try:
                found = descriptor.__get__(value)
            except AttributeError:
                return None
            return found if wanted == name else dict.get(found, name)
    return None


def spec_text(axes: Any, rank: int) -> str | None:
    """Such as `(fsdp, None, (data, tensor))`. None if no dimension is split."""

    def entry(names: Any) -> str:
        if type(names) is tuple and names:
            return entry(names[0]) if len(names) == 1 else f"({', '.join(map(entry, names))})"
        return names if type(names) is str else "None"

    entries = [*map(entry, axes)]
    return f"({', '.join(entries + ['None'] * (rank - len(entries)))})" if set(entries) - {"None"} else None


def jax_spec(sharding: Any, rank: int) -> str | None:
    name = name_of(type(sharding))
    if package_of(type(sharding)) not in ("jax", "jaxlib") or name not in ("NamedSharding", "PartitionSpec", "P"):
        return None
    if name != "NamedSharding":
        return spec_text(sharding, rank)
    # An axis of size 1 splits nothing, and large meshes have many.
    sizes = sharding.mesh.shape
    groups = (names if type(names) is tuple else (names,) for names in sharding.spec)
    return spec_text([tuple(it for it in names if type(it) is str and sizes[it] > 1) for names in groups], rank)


def note_constraint(result: Any, shardings: list[object]) -> None:
    """`result` is what `jax.lax.with_sharding_constraint` made, with one of `shardings` for each array."""
    if is_tracer(type(result)) and shardings and (spec := jax_spec(shardings[0], len(result.aval.shape))):
        key = id(result)
        constraints[key] = (ref(result, lambda _: constraints.pop(key, None)), spec)


def is_tracer(kind: type) -> bool:
    return package_of(kind) == "jax" and any(name_of(base) == "Tracer" for base in bases_of(kind))


def torch_spec(tensor: object, rank: int) -> str | None:
    layout = stored(tensor, "_spec")
    if package_of(type(layout)) != "torch":
        return None
    names = layout.mesh.mesh_dim_names or [str(at) for at in range(len(layout.placements))]
    split = [(getattr(placement, "dim", None), name) for placement, name in zip(layout.placements, names, strict=False)]
    return spec_text([tuple(name for at, name in split if at == dimension) for dimension in range(rank)], rank)


def as_array(value: Any) -> tuple[str, Any, str | None] | None:
    """The dtype, the shape and the partition spec, which is `()` for an array of JAX that is known to be whole."""
    kind = type(value)
    if is_tracer(kind):
        aval = value.aval
        if not hasattr(aval, "shape"):
            return None
        constraint = constraints.get(id(value))
        spec = constraint[1] if constraint else jax_spec(getattr(aval, "sharding", None), len(aval.shape))
        return str(aval.dtype), aval.shape, spec
    if name_of(kind) in ("ArrayImpl", "PRNGKeyArray", "ShapeDtypeStruct") and package_of(kind) in ("jax", "jaxlib"):
        return str(value.dtype), value.shape, jax_spec(value.sharding, len(value.shape)) or "()"
    for base in bases_of(kind):
        if name_of(base) == "ndarray" and package_of(base) == "numpy":
            return base.dtype.__get__(value).name, base.shape.__get__(value), None
        if name_of(base) in ("TensorBase", "_TensorBase") and package_of(base) == "torch":
            # `torch.jit.trace` would put the reads into its graph.
            if sys.modules["torch._C"]._get_tracing_state():
                return None
            # Otherwise a subclass or a mode would see them.
            with sys.modules["torch._C"].DisableTorchFunction():
                if base.is_nested.__get__(value):
                    return None
                shape, dtype = base.shape.__get__(value), base.dtype.__get__(value)
            return str(dtype).rpartition(".")[2], shape, torch_spec(value, len(shape))
    return None


def parts_of(value: Any) -> list[tuple[str, Any]]:
    """The items of a container, each with the step that leads to it."""
    kind = type(value)
    bases = {id(base) for base in bases_of(kind)}
    if id(dict) in bases:
        items = [*islice(dict.items(value), MOST_ITEMS)]
        return [(f"[{key}]" if type(key) is str and key.isidentifier() else "[*]", item) for key, item in items]
    if id(list) in bases:
        return [("[*]", item) for item in list.__getitem__(value, slice(MOST_ITEMS))]
    if id(tuple) in bases:
        names, values = class_attribute(kind, "_fields"), tuple.__getitem__(value, slice(MOST_ITEMS))
        if type(names) is tuple and all(type(name) is str for name in names):
            return [(f".{name}", item) for name, item in zip(names, values, strict=False)]
        return [(f"[{at}]", item) for at, item in enumerate(values)]
    if name_of(kind) == "FrozenDict" and package_of(kind) == "flax":
        return parts_of(stored(value, "_dict"))
    fields = class_attribute(kind, "__dataclass_fields__")
    return [(f".{name}", stored(value, name)) for name in islice(fields, MOST_ITEMS)] if type(fields) is dict else []


def describe(value: object) -> list[Any]:
    """The name of the type, the arrays inside, and whether there may be more of them."""
    name = "None" if value is None else name_of(type(value))
    arrays: list[Any] = []
    if id(type(value)) in SCALARS or not uses_arrays():
        return [name, arrays, False]
    pending: list[tuple[list[str], object]] = [([], value)]
    is_cut = False
    for _ in range(MOST_VISITS):
        if not pending or len(arrays) == MOST_ARRAYS:
            break
        steps, part = pending.pop()
        if array := as_array(part):
            dtype, shape, spec = array
            found = [steps, dtype, [size if type(size) is int else None for size in shape], spec]
            arrays += [found] * (found not in arrays)
        elif len(steps) < DEEPEST:
            parts = parts_of(part)
            is_cut |= len(parts) == MOST_ITEMS
            pending.extend(([*steps, step], item) for step, item in reversed(parts) if id(type(item)) not in SCALARS)
    return [name, arrays, bool(arrays and (pending or is_cut))]
