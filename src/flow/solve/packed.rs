//! Room for none, one or many numbers in four bytes. Most cells hold one value at most, and have one reader at most.

#[derive(Clone, Copy, Default)]
pub struct Packed(u32);

#[derive(Clone, Copy)]
pub enum Unpacked {
    Empty,
    One(u32),
    /// A position in a table that holds them.
    Many(u32),
}

impl Packed {
    pub fn new(content: Unpacked) -> Packed {
        Packed(match content {
            Unpacked::Empty => 0,
            Unpacked::One(number) => number * 2 + 1,
            Unpacked::Many(at) => (at + 1) * 2,
        })
    }

    pub fn get(self) -> Unpacked {
        match self.0 {
            0 => Unpacked::Empty,
            odd if odd % 2 == 1 => Unpacked::One(odd / 2),
            even => Unpacked::Many(even / 2 - 1),
        }
    }
}
