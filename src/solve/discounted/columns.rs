//! Many vectors of one block, laid out so that vector instructions go through sixteen of them at once.

pub const LANES: usize = 16;
pub type Lanes = [f64; LANES];

#[derive(Clone, Default)]
pub struct Columns {
    height: usize,
    len: usize,
    /// For each sixteen vectors, their entries place by place. Those past the last vector are 0.
    tiles: Vec<Lanes>,
}

/// Runs `work` with the best vector instructions of this processor. They reach only what is inlined into it.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

impl Columns {
    pub fn new(height: usize) -> Self {
        Self { height, len: 0, tiles: Vec::new() }
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// Adds a vector, given by its entries with their places.
    pub fn push(&mut self, entries: impl IntoIterator<Item = (usize, f64)>) {
        let (first, lane) = (self.len / LANES * self.height, self.len % LANES);
        self.tiles.resize(first + self.height, [0.0; LANES]);
        entries.into_iter().for_each(|(place, x)| self.tiles[first + place][lane] = x);
        self.len += 1;
    }

    /// Each holds sixteen vectors.
    pub fn tiles(&self) -> std::slice::ChunksExact<'_, Lanes> {
        self.tiles.chunks_exact(self.height)
    }
}

/// The products of a tile's vectors with a sparse one.
#[inline(always)]
pub fn products(tile: &[Lanes], weights: &[(u32, f64)]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (place, weight) in weights {
        let entries = &tile[*place as usize];
        for lane in 0..LANES {
            sums[lane] += weight * entries[lane];
        }
    }
    sums
}

/// As [`products`], with the largest term in place of the sum.
#[inline(always)]
pub fn largest_terms(tile: &[Lanes], weights: &[(u32, f64)]) -> Lanes {
    let mut most = [0.0; LANES];
    for (place, weight) in weights {
        let entries = &tile[*place as usize];
        for lane in 0..LANES {
            let term = weight * entries[lane];
            most[lane] = if term > most[lane] { term } else { most[lane] };
        }
    }
    most
}

#[inline(always)]
pub fn any_above(values: &Lanes, threshold: f64) -> bool {
    values.iter().fold(false, |any, value| any | (*value > threshold))
}
