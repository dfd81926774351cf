//! Points in buckets.
//!
//! The grid wraps round at its edges, so any point has a bucket and none is hashed. Its shape only
//! affects speed: a bucket may hold points from anywhere, and callers test each one.
//!
//! The buckets are packed in one array, so a search reads a few short runs of it. A point that
//! changes bucket is struck out there and chained to its new one, until the next packing.

use super::reach;
use super::tuning::Shape;
use glam::{DVec3, I64Vec3};

/// What a move to another square adds to [`Grid::wear`]. Any other move adds 1.
const CROSSING: usize = 32;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    /// NaN once it is struck out, which is within no distance.
    point: DVec3,
    row: u32,
    /// The next of its bucket's chain.
    next: u32,
}

pub(super) struct Grid {
    pub shape: Shape,
    /// The packed entries by bucket, and then the chained ones.
    entries: Vec<Entry>,
    /// For each bucket, where its packed entries start; and then where they all end.
    starts: Vec<u32>,
    /// For each bucket, the first of its chain. Empty if none has one.
    chains: Vec<u32>,
    /// For each row, its entry.
    homes: Vec<u32>,
    pub len: usize,
    /// How far the points may have drifted from what the shape was fitted to.
    wear: usize,
    /// How many rows were placed since functions last finished.
    pub recent_moves: usize,
    /// Scratch space for packing.
    spare: Vec<Entry>,
}

impl Default for Grid {
    fn default() -> Self {
        let (entries, chains, homes, spare) = Default::default();
        Self {
            shape: Shape::ONE_BUCKET,
            entries,
            starts: vec![0; 2],
            chains,
            homes,
            len: 0,
            wear: 0,
            recent_moves: 0,
            spare,
        }
    }
}

impl Grid {
    /// Puts a row at a point, or nowhere, and returns where it was. [`tidy`](Self::tidy) must follow.
    #[inline]
    pub fn place(&mut self, row: usize, new: Option<DVec3>) -> Option<DVec3> {
        if row >= self.homes.len() {
            self.homes.resize(row + 1, NONE);
        }
        self.recent_moves += 1;
        let mut old = None;
        if let Some(entry) = self.entries.get_mut(self.homes[row] as usize) {
            if let Some(new) =
                new.filter(|&new| self.shape.square(new) == self.shape.square(entry.point))
            {
                self.wear += 1;
                return Some(std::mem::replace(&mut entry.point, new));
            }
            old = Some(std::mem::replace(&mut entry.point, DVec3::NAN));
            (self.homes[row], self.len) = (NONE, self.len - 1);
        }
        if let Some(point) = new {
            self.chains.resize(self.starts.len(), NONE);
            self.homes[row] = self.entries.len() as u32;
            let next =
                std::mem::replace(&mut self.chains[self.shape.bucket(point)], self.homes[row]);
            self.entries.push(Entry { point, row: row as u32, next });
            self.len += 1;
        }
        self.wear += CROSSING;
        old
    }

    /// Starts again from every row's point, which is quicker than placing most of them.
    pub fn replace_all(&mut self, rows: usize, point_at: impl Fn(usize) -> Option<DVec3>) {
        // A sample tells how far they have moved.
        let sample = self.entries.iter().step_by(self.entries.len() / 64 + 1);
        let stays = |entry: &Entry| {
            point_at(entry.row as usize)
                .is_some_and(|new| self.shape.square(new) == self.shape.square(entry.point))
        };
        let (sampled, wear) = sample.fold((0, 0), |(count, wear), entry| {
            (count + 1, wear + if stays(entry) { 1 } else { CROSSING })
        });
        self.entries.clear();
        self.entries.extend(
            (0..rows).filter_map(|row| {
                Some(Entry { point: point_at(row)?, row: row as u32, next: NONE })
            }),
        );
        let old_len = std::mem::replace(&mut self.len, self.entries.len());
        self.wear += wear * old_len / sampled.max(1) + self.len.abs_diff(old_len) * CROSSING;
        self.recent_moves += self.len.max(old_len);
        self.homes.clear();
        self.homes.resize(rows, NONE);
        self.refit();
        self.pack();
    }

    /// Packs again once the chains have grown, in a new shape if the points have outgrown this one.
    /// Waiting for either keeps its cost constant for each move.
    pub fn tidy(&mut self) {
        let packed = self.starts[self.starts.len() - 1] as usize;
        let loose = (self.entries.len() - packed).max(self.entries.len() - self.len);
        if self.refit() || loose > 8 + self.len / 16 {
            self.pack();
        }
    }

    /// Fits the shape if it is worn, and returns whether that has changed it.
    fn refit(&mut self) -> bool {
        if self.wear < self.len * CROSSING / 2 {
            return false;
        }
        self.wear = 0;
        let points: Vec<_> = self
            .entries
            .iter()
            .map(|entry| entry.point)
            .filter(|point| !point.x.is_nan())
            .collect();
        let shape = Shape::fit(&points);
        let is_new = !shape.resembles(&self.shape);
        if is_new {
            self.shape = shape;
        }
        is_new
    }

    /// A counting sort, which finds the entries nearly in order.
    fn pack(&mut self) {
        let Self { shape, entries, starts, homes, spare, .. } = self;
        starts.clear();
        starts.resize(shape.sides.iter().product::<usize>() + 2, 0);
        entries.retain_mut(|entry| {
            let is_there = !entry.point.x.is_nan();
            if is_there {
                entry.next = shape.bucket(entry.point) as u32;
                starts[entry.next as usize + 2] += 1;
            }
            is_there
        });
        (2..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        spare.resize(entries.len(), Entry { point: DVec3::NAN, row: 0, next: NONE });
        for entry in entries.iter() {
            let end = &mut starts[entry.next as usize + 1];
            (spare[*end as usize], homes[entry.row as usize]) = (*entry, *end);
            *end += 1;
        }
        starts.pop();
        std::mem::swap(entries, spare);
        self.chains.clear();
    }

    /// Whether a search of this radius, anywhere, visits about every bucket.
    pub fn is_covered_by(&self, radius: f64) -> bool {
        self.shape
            .sides
            .iter()
            .all(|&side| side == 1 || 2.0 * radius >= side as f64 * self.shape.size)
    }

    /// Visits, once each, every point within `radius` and some others, which may be NaN.
    #[inline]
    pub fn visit(&self, centre: DVec3, radius: f64, mut visit: impl FnMut(DVec3, usize)) {
        let (shape, reach) = (&self.shape, reach(centre, radius));
        let (low, high) = (shape.square(centre - reach), shape.square(centre + reach));
        let (first, spans) =
            (shape.wrap(low), high.saturating_sub(low).saturating_add(I64Vec3::ONE));
        let ends =
            [0, 1, 2].map(|axis| first[axis] + spans[axis].min(shape.sides[axis] as i64) as usize);
        let wrapped = |axis: usize, at: usize| {
            if at < shape.sides[axis] { at } else { at - shape.sides[axis] }
        };
        let mut run = |from: usize, to: usize| {
            let packed = &self.entries[self.starts[from] as usize..self.starts[to] as usize];
            packed.iter().for_each(|entry| visit(entry.point, entry.row as usize));
            for mut next in self.chains.get(from..to).unwrap_or_default().iter().copied() {
                while let Some(entry) = self.entries.get(next as usize) {
                    visit(entry.point, entry.row as usize);
                    next = entry.next;
                }
            }
        };
        for z in first[2]..ends[2] {
            for y in first[1]..ends[1] {
                let (width, line) =
                    (shape.sides[0], wrapped(2, z) * shape.sides[1] + wrapped(1, y));
                run(line * width + first[0], line * width + ends[0].min(width));
                if ends[0] > width {
                    run(line * width, line * width + ends[0] - width);
                }
            }
        }
    }
}
