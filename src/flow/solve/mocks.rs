//! Keeps what tests define out of the program's own cells.
//!
//! A mock or a test's callback says nothing about what the program calls, and tests have enough of them to fill a
//! framework's tables.

use super::*;

impl<'i> Solver<'i> {
    /// The first `skipped` arguments stay as they are.
    pub(super) fn outside_test(&mut self, args: &Arguments, skipped: usize) -> Arguments {
        let mut args = args.clone();
        let named = args.keywords.iter_mut().map(|(_, values)| values);
        chain(args.positional.iter_mut().skip(skipped), named)
            .flatten()
            .for_each(|held| *held = self.without_mock(*held));
        args
    }

    /// A test's subclass of one of the program's classes counts as that class.
    pub(super) fn without_mock(&mut self, held: Held) -> Held {
        let index = self.index;
        let base = |class: Class| {
            let symbol = index.classes_above(class.symbol).find(|above| !index[above.file].is_test)?;
            Some(Class { symbol, scope: None, is_exact: true })
        };
        let stand_in = match self.value(held) {
            _ if !self.is_mock(held) => return held,
            Value::Class(class) => base(class).map(Value::Class),
            Value::Instance { class, .. } => base(class).map(|class| Value::Instance { class, site: None }),
            _ => None,
        };
        stand_in.map_or(FOREIGN, |value| self.intern(value))
    }

    pub(super) fn is_mock(&self, held: Held) -> bool {
        match self.value(held) {
            Value::Function(function) => self.is_of_test(function),
            Value::Class(class) | Value::Instance { class, .. } => self.index[class.symbol.file].is_test,
            Value::Bound { function, .. } => self.is_mock(Held::new(function)),
            _ => false,
        }
    }
}
