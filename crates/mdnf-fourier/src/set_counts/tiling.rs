//! Shares the tiles of a counting method among threads.

use std::iter::zip;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Run, add_counts};
use crate::threads;

/// With fewer tiles than this for each thread, they share each tile's rows instead.
const TILES_PER_THREAD: usize = 8;

/// A way to count that cuts the sets into tiles of bounded size, and the rows into passes.
pub(super) trait Tiling: Sync {
    type Tile: Send + Sync;
    /// These serve tile after tile, since fresh memory is slow to touch.
    type Sums: Default + Send + Sync;

    fn tiles(&self) -> impl Iterator<Item = Self::Tile> + Send;

    fn passes(&self) -> usize;

    /// Overwrites `sums` with the counts of a tile over some of the passes.
    fn count(
        &self,
        tile: &Self::Tile,
        passes: &mut dyn Iterator<Item = usize>,
        sums: &mut Self::Sums,
    );

    /// Adds up `parts`, and visits one of `shares` shares of the tile's runs.
    fn report(
        &self,
        tile: &Self::Tile,
        parts: &[Self::Sums],
        share: usize,
        shares: usize,
        visit: &mut dyn FnMut(Run),
    );
}

/// Visits every run, on one thread for each state.
pub(super) fn visit<T: Tiling, V: Send>(
    tiling: &T,
    states: &mut [V],
    visit: &(impl Fn(&mut V, Run) + Sync),
) {
    let (threads, passes) = (states.len(), tiling.passes());
    if threads == 1 || passes < threads || tiling.tiles().nth(TILES_PER_THREAD * threads).is_some()
    {
        let tiles = Mutex::new(tiling.tiles());
        let next_tile = || tiles.lock().expect("no thread panicked").next();
        return threads::for_each(threads, states.iter_mut(), |state| {
            let mut parts = [T::Sums::default()];
            while let Some(tile) = next_tile() {
                tiling.count(&tile, &mut (0..passes), &mut parts[0]);
                tiling.report(&tile, &parts, 0, 1, &mut |run| visit(state, run));
            }
        });
    }
    let mut parts = Vec::from_iter((0..threads).map(|_| T::Sums::default()));
    for tile in tiling.tiles() {
        let next = AtomicUsize::new(0);
        threads::for_each(threads, parts.iter_mut(), |sums| {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            tiling.count(&tile, &mut taken.take_while(|&pass| pass < passes), sums);
        });
        threads::for_each(threads, zip(0.., &mut *states), |(share, state)| {
            tiling.report(&tile, &parts, share, threads, &mut |run| visit(state, run));
        });
    }
}

/// Share `share` of `shares` nearly equal stretches of `0..len`.
pub(super) fn stretch(len: usize, share: usize, shares: usize) -> std::ops::Range<usize> {
    len * share / shares..len * (share + 1) / shares
}

/// The sum of the threads' `parts` of a run. A lone part is not copied to `buffer`.
#[inline(always)]
pub(super) fn sum_of<'a>(
    mut parts: impl Iterator<Item = &'a [u64]>,
    buffer: &'a mut [u64],
) -> &'a [u64] {
    match (parts.next(), parts.next()) {
        (Some(only), None) => only,
        (first, second) => {
            buffer.fill(0);
            first.into_iter().chain(second).chain(parts).for_each(|part| add_counts(buffer, part));
            buffer
        }
    }
}
