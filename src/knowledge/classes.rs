//! Base classes and decorators that decide what kind of class something is.

use super::table::is_listed;
use crate::prelude::*;
use std::sync::LazyLock;

pub struct ClassFamily {
    pub noun: &'static str,
    /// The bases and decorators that put a class in this family.
    makers: &'static str,
    /// The constructor is generated from the annotated attributes.
    pub has_fields: bool,
    pub is_keyword_only: bool,
    pub can_be_schema: bool,
}

const fn plain(noun: &'static str, makers: &'static str) -> ClassFamily {
    ClassFamily { noun, makers, has_fields: false, is_keyword_only: false, can_be_schema: false }
}

const fn with_fields(noun: &'static str, makers: &'static str, can_be_schema: bool) -> ClassFamily {
    ClassFamily { has_fields: true, can_be_schema, ..plain(noun, makers) }
}

const ATTRS_CLASS: &str = "attrs class";

impl ClassFamily {
    pub fn is_attrs(&self) -> bool {
        self.noun == ATTRS_CLASS
    }
}

/// Whether an attrs decorator treats annotations as fields only with `auto_attribs=True`.
pub fn is_classic_attrs(decorator: &str) -> bool {
    is_listed("attr.s attr.attrs attr.attributes", decorator)
}

static FAMILIES: [ClassFamily; 13] = [
    with_fields("dataclass", "dataclasses.dataclass pydantic.dataclasses.dataclass chex.dataclass", true),
    with_fields("Flax struct", "flax.struct.dataclass flax.struct.PyTreeNode", true),
    with_fields(
        ATTRS_CLASS,
        "attr.define attr.frozen attr.mutable attr.dataclass attrs.define attrs.frozen attrs.mutable attr.s attr.attrs \
         attr.attributes",
        true,
    ),
    ClassFamily {
        is_keyword_only: true,
        ..with_fields(
            "pydantic model",
            "pydantic.BaseModel pydantic.main.BaseModel pydantic.BaseSettings pydantic_settings.BaseSettings",
            true,
        )
    },
    with_fields("named tuple", "typing.NamedTuple typing_extensions.NamedTuple", false),
    with_fields("Flax Linen module", "flax.linen.Module flax.linen.module.Module", false),
    plain("Flax NNX module", "flax.nnx.Module flax.nnx.module.Module"),
    plain("PyTorch module", "torch.nn.Module"),
    plain("typed dictionary", "typing.TypedDict typing_extensions.TypedDict"),
    plain("protocol", "typing.Protocol typing_extensions.Protocol"),
    plain("enum", "enum.Enum enum.IntEnum enum.StrEnum enum.Flag enum.IntFlag"),
    plain(
        "exception",
        "Exception BaseException ValueError RuntimeError TypeError KeyError OSError LookupError AttributeError",
    ),
    plain("test case", "unittest.TestCase absl.testing.absltest.TestCase absl.testing.parameterized.TestCase"),
];

pub fn family_of(maker: &str) -> Option<&'static ClassFamily> {
    static BY_MAKER: LazyLock<FxHashMap<&str, &ClassFamily>> = LazyLock::new(|| {
        let makers = |family: &'static ClassFamily| family.makers.split_ascii_whitespace().map(move |it| (it, family));
        FAMILIES.iter().rev().flat_map(makers).collect()
    });
    BY_MAKER.get(maker).copied()
}

/// Whether a call of `name` describes a field, rather than being its default.
pub fn is_field_maker(name: &str) -> bool {
    is_listed(
        "dataclasses.field pydantic.Field pydantic.fields.Field flax.struct.field attr.field attrs.field attr.ib \
         attr.attrib attr.attr",
        name,
    )
}

pub fn makes_context_manager(decorator: &str) -> bool {
    is_listed("contextlib.contextmanager contextlib.asynccontextmanager", decorator)
}

/// For a decorator that gives a function its own derivative: its short name, and the method that supplies the rules.
pub fn custom_derivative(decorator: &str) -> Option<(&'static str, &'static str)> {
    match decorator {
        "jax.custom_vjp" => Some(("custom_vjp", "defvjp")),
        "jax.custom_jvp" => Some(("custom_jvp", "defjvp")),
        _ => None,
    }
}

/// The method to which the `__call__` of a library's base class forwards its arguments.
pub fn method_behind_call(base: &str) -> Option<&'static str> {
    match base {
        "torch.nn.Module" | "torch.nn.modules.Module" | "torch.nn.modules.module.Module" => Some("forward"),
        "keras.Model" | "keras.layers.Layer" | "tensorflow.keras.Model" | "tensorflow.keras.layers.Layer" => {
            Some("call")
        }
        _ => None,
    }
}

/// Whether a base defines no method that a class in the repository would also define.
pub fn is_empty_base(base: &str) -> bool {
    is_listed("object abc.ABC typing.Generic typing.Protocol typing_extensions.Protocol", base)
}
