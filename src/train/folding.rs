//! Pattern weights as free parameters: contents that are mirror images share one.

use crate::{
    eval::{Group, WeightTable, shapes},
    game::Size,
};

/// For each weight table, the parameter behind each index.
pub(super) struct Folding {
    tables: Vec<Vec<u32>>,
    len: usize,
}

impl Folding {
    /// The folding of the first `groups` groups of patterns.
    pub fn new(size: Size, groups: usize) -> Self {
        let mut folding = Self { tables: Vec::new(), len: 0 };
        for shape in shapes(size).iter().take(4 * groups) {
            let table = match folding.tables.last() {
                Some(previous) if shape.repeats => previous.clone(),
                _ => folding.fold(&shape.mirror),
            };
            folding.tables.push(table);
        }
        folding
    }

    fn fold(&mut self, mirror: &[usize]) -> Vec<u32> {
        let power = |digit: usize| 3_usize.pow(digit as u32);
        let mut table = Vec::new();
        for index in 0..power(mirror.len()) {
            let digits = mirror.iter().enumerate();
            let image: usize = digits.map(|(from, &to)| index / power(from) % 3 * power(to)).sum();
            table.push(table.get(image).copied().unwrap_or_else(|| {
                self.len += 1;
                self.len as u32 - 1
            }));
        }
        table
    }

    /// The number of parameters.
    pub fn len(&self) -> usize {
        self.len
    }

    /// For each weight table, the parameter behind each index.
    pub fn tables(&self) -> impl Iterator<Item = &[u32]> {
        self.tables.iter().map(Vec::as_slice)
    }

    /// The parameter of each of the 16 patterns in the group numbered `number`.
    #[inline]
    pub fn parameters(&self, number: usize, group: &Group) -> [usize; 16] {
        std::array::from_fn(|lane| {
            self.tables[4 * number + lane / 4][usize::from(group.0[lane])] as usize
        })
    }

    /// The parameters that `tables` hold.
    pub fn read(&self, tables: &[WeightTable]) -> Vec<f32> {
        let mut parameters = vec![0.0; self.len];
        for (places, table) in self.tables.iter().zip(tables) {
            for (&place, &weight) in places.iter().zip(table) {
                parameters[place as usize] = weight.into();
            }
        }
        parameters
    }

    /// Rounds `parameters` into `tables`.
    pub fn write(&self, parameters: &[f32], tables: &mut [WeightTable]) {
        for (places, table) in self.tables.iter().zip(tables) {
            for (&place, weight) in places.iter().zip(table) {
                *weight = parameters[place as usize].round() as i8;
            }
        }
    }
}
