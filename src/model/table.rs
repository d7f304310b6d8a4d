//! A table of a module that comes out of the cache packed, and is unpacked when first read. A run that follows an edit
//! need not look into the body of every file.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

#[derive(Clone, Debug)]
pub struct Table<T> {
    rows: OnceLock<Vec<T>>,
    packed: Box<[u8]>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Table<T> {
    fn from(rows: Vec<T>) -> Self {
        Table { rows: rows.into(), packed: Box::default() }
    }
}

impl<T: DeserializeOwned> Table<T> {
    /// Leaves it packed: the count stands first.
    pub fn len(&self) -> usize {
        self.rows.get().map_or_else(|| postcard::from_bytes(&self.packed).unwrap_or(0), Vec::len)
    }

    /// Gives up the room that it had to grow. `shrink_to_fit` would not: the allocator leaves a half-used block in place.
    pub fn shrink(&mut self) {
        let mut fitted = Vec::with_capacity(self.len());
        fitted.append(self);
        *self = fitted.into();
    }
}

impl<T: DeserializeOwned> Deref for Table<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        // This very build packed the bytes, and the cache has checked them.
        self.rows.get_or_init(|| postcard::from_bytes(&self.packed).unwrap_or_default())
    }
}

impl<T: DeserializeOwned> DerefMut for Table<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        let _ = self.first();
        self.rows.get_mut().unwrap_or_else(|| unreachable!("reading it has unpacked it"))
    }
}

impl<'t, T: DeserializeOwned> IntoIterator for &'t Table<T> {
    type Item = &'t T;
    type IntoIter = std::slice::Iter<'t, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_stdvec(&**self).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, T> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Table { rows: OnceLock::new(), packed: <&[u8]>::deserialize(deserializer)?.into() })
    }
}
