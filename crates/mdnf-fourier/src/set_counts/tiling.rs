//! Shares the tiles of a counting method among threads.

use std::iter::zip;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Run;
use crate::threads;

/// With fewer tiles than this for each thread, they share each tile's rows instead.
const TILES_PER_THREAD: usize = 8;

/// A way to count that cuts the sets into tiles of bounded size, and the rows into passes.
pub(super) trait Tiling: Sync {
    type Tile: Send + Sync;
    type Sums: Send + Sync;

    fn tiles(&self) -> impl Iterator<Item = Self::Tile> + Send;

    fn passes(&self) -> usize;

    /// Counts a tile over some of the passes, which come in increasing order.
    fn count(&self, tile: &Self::Tile, passes: &mut dyn Iterator<Item = usize>) -> Self::Sums;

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
            while let Some(tile) = next_tile() {
                let sums = tiling.count(&tile, &mut (0..passes));
                tiling.report(&tile, &[sums], 0, 1, &mut |run| visit(state, run));
            }
        });
    }
    for tile in tiling.tiles() {
        let (next, parts) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        threads::for_each(threads, 0..threads, |_| {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let sums = tiling.count(&tile, &mut taken.take_while(|&pass| pass < passes));
            parts.lock().expect("no thread panicked").push(sums);
        });
        let parts = parts.into_inner().expect("no thread panicked");
        threads::for_each(threads, zip(0.., &mut *states), |(share, state)| {
            tiling.report(&tile, &parts, share, threads, &mut |run| visit(state, run));
        });
    }
}

/// Share `share` of `shares` nearly equal stretches of `0..len`.
pub(super) fn stretch(len: usize, share: usize, shares: usize) -> std::ops::Range<usize> {
    len * share / shares..len * (share + 1) / shares
}
