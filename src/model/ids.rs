//! Positions in a module's text and tables.

use crate::prelude::*;

/// A number in three bytes, which leaves the fourth for the tag of an enum. A larger one becomes the largest that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct U24([u8; 3]);

impl U24 {
    #[inline]
    pub fn new(number: u32) -> U24 {
        let [low, middle, high, _] = number.min((1 << 24) - 1).to_le_bytes();
        U24([low, middle, high])
    }

    #[inline]
    pub fn get(self) -> u32 {
        let [low, middle, high] = self.0;
        u32::from_le_bytes([low, middle, high, 0])
    }
}

/// A byte range of a module's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A [`Span`] in seven bytes, for the tables with the most rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C, packed)]
pub struct ShortSpan {
    pub start: u32,
    len: U24,
}

impl From<Span> for ShortSpan {
    fn from(span: Span) -> Self {
        ShortSpan { start: span.start, len: U24::new(span.end.saturating_sub(span.start)) }
    }
}

impl From<ShortSpan> for Span {
    fn from(span: ShortSpan) -> Self {
        Span { start: span.start, end: span.start + span.len.get() }
    }
}

/// Defines ids that are positions in a table. An optional id takes no more room.
macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $id(nonmax::NonMaxU32);

        impl $id {
            #[inline]
            pub const fn new(position: u32) -> $id {
                $id(if let Some(position) = nonmax::NonMaxU32::new(position) { position } else { nonmax::NonMaxU32::MAX })
            }

            #[inline]
            pub fn get(self) -> u32 {
                self.0.get()
            }

            #[inline]
            pub fn index(self) -> usize {
                self.get() as usize
            }
        }

        impl std::fmt::Debug for $id {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($id), self.get())
            }
        }
    )*};
}

pub(crate) use ids;

ids!(SymbolId, ExprId, CallId, BlockId, VariableId, ImportId, TextId, PartId);
