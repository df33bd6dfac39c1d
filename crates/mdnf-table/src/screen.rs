//! Which sparse columns are worth a bit for every row.

use itertools::Itertools;

use crate::Column;
use crate::propose::Proposer;
use crate::table::Place;
use crate::thresholds::contrast;

/// The most cells that sparse columns, or the cubes of a PLA, may stand for: 4 GiB at a bit each.
pub const CELL_LIMIT: usize = 1 << 35;

/// The bits of one stored cell of a sparse column.
pub(crate) const CELL_BITS: usize = 128;

/// How many bit columns of `rows` rows the sparse columns may become: as many as take the room of
/// their `cells`, or 32 MiB if that is more.
pub(crate) fn packing_budget(cells: usize, rows: usize) -> usize {
    (CELL_BITS * cells).max(1 << 28) / rows.max(1)
}

impl Proposer<'_> {
    /// The sparse columns that do not fit the budget, in order. Those stay that say most of the
    /// labels, or are so common that they may matter beside others (Fan and Lv, 2008).
    pub fn screened_out(&self) -> Vec<usize> {
        /// About the thresholds of a sparse column of numbers.
        const THRESHOLDS: usize = 4;
        let sparse = self.table.places.iter().enumerate().filter_map(|(at, place)| match place {
            Place::Apart(column) => {
                if let Column::Sparse(cells) = &**column {
                    Some((at, cells))
                } else {
                    None
                }
            }
            Place::Packed(_) => None,
        });
        let budget =
            packing_budget(sparse.clone().map(|column| column.1.len()).sum(), self.table.rows());
        let scored = sparse.map(|(at, cells)| {
            let mut own = [0; 2];
            cells
                .iter()
                .for_each(|&(row, _)| own[usize::from(self.labels.get(row))] += (self.count)(row));
            let rest = [0, 1].map(|label| self.totals[label] - own[label]);
            let size = if cells.iter().all(|cell| cell.1 == 1.0) { 1 } else { THRESHOLDS };
            (contrast(own, rest).abs() + (cells.len() as f64).sqrt() / 2.0, size, at)
        });
        let mut spent = 0;
        let is_kept = |&(_, size, _): &(f64, usize, usize)| {
            spent += size;
            spent <= budget
        };
        let best_first = scored.sorted_by(|a, b| b.0.total_cmp(&a.0));
        best_first.skip_while(is_kept).map(|column| column.2).sorted_unstable().collect()
    }
}
