//! Hashes of the parts of a source, so that no line of a page depends on the whole of it.

use super::{Module, SymbolId, is_within};
use crate::prelude::*;

/// The hashes of the symbols of one name, or of one other statement at module level. A class's leave out its methods.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// Empty for a statement that defines no symbol.
    pub name: String,
    /// Without documentation, comments and blank lines. Empty if that leaves nothing.
    pub code: String,
    /// Empty without documentation.
    pub doc: String,
    /// Of all its text, with the comments and blank lines above it.
    pub text: String,
    /// It directly follows another statement, and neither is an import. A page keeps the two on one line.
    pub continues_paragraph: bool,
}

/// A [`Fingerprint`] as a module keeps it, in an eighth of the memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedFingerprint {
    /// A symbol of its name.
    pub symbol: Option<SymbolId>,
    pub code: Option<[u8; 4]>,
    pub doc: Option<[u8; 3]>,
    pub text: Option<[u8; 4]>,
    pub continues_paragraph: bool,
}

impl Module {
    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        fn digits<const N: usize>(hash: Option<[u8; N]>) -> String {
            hash.into_iter().flatten().map(char::from).collect()
        }
        let unpacked = |packed: &PackedFingerprint| Fingerprint {
            name: packed.symbol.map(|id| self[id].name.clone()).unwrap_or_default(),
            code: digits(packed.code),
            doc: digits(packed.doc),
            text: digits(packed.text),
            continues_paragraph: packed.continues_paragraph,
        };
        self.packed_fingerprints.iter().map(unpacked).collect()
    }
}

/// The first `digits` hexadecimal digits of a hash of `text`.
pub fn hash_digits(text: &str, digits: usize) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..digits].to_owned()
}

/// A hash of `text` in base 62, for what a page has many of: four such digits hold as much as six hexadecimal ones.
pub fn short_hash<const N: usize>(text: &str) -> [u8; N] {
    const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let hash = blake3::hash(text.as_bytes());
    std::array::from_fn(|at| DIGITS[hash.as_bytes()[at] as usize % 62])
}

/// A hash of the whole source. A page holds the fingerprints in another order, so that does not count.
pub fn source_hash(fingerprints: &[Fingerprint]) -> String {
    hash_digits(&fingerprints.iter().map(|part| &part.text).sorted().join(" "), 16)
}

/// A hash of the code of `symbol` and its members. Empty if there is no such symbol.
pub fn code_hash_of(fingerprints: &[Fingerprint], symbol: &str) -> String {
    let parts =
        fingerprints.iter().filter(|part| is_within(&part.name, symbol)).map(|part| &part.code).sorted().join(" ");
    optional(!parts.is_empty(), hash_digits(&parts, 8))
}

/// How a part differs between two versions of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Difference {
    Added,
    Removed,
    Code,
    Documentation,
}

/// The parts that differ in more than comments and layout, by name. The empty name stands for all other statements.
pub fn differences<'f>(old: &'f [Fingerprint], new: &'f [Fingerprint]) -> Vec<(&'f str, Difference)> {
    let [before, after] = [old, new].map(|parts| grouped(parts.iter().map(|part| (part.name.as_str(), part))));
    let names = chain(after.keys(), before.keys()).copied().unique();
    let difference = |name: &'f str| {
        let differs = |hash: fn(&Fingerprint) -> &String| {
            let [was, is] = [&before, &after]
                .map(|parts| parts.get(name).into_iter().flatten().map(|part| hash(part)).filter(|it| !it.is_empty()));
            was.ne(is)
        };
        match (before.contains_key(name), after.contains_key(name)) {
            (false, _) if !name.is_empty() => Some(Difference::Added),
            (_, false) if !name.is_empty() => Some(Difference::Removed),
            _ if differs(|part| &part.code) => Some(Difference::Code),
            _ => differs(|part| &part.doc).then_some(Difference::Documentation),
        }
    };
    names.filter_map(|name| Some((name, difference(name)?))).collect()
}
