//! Rows counted and sorted by their cells.

use std::iter::zip;

use super::objective::{Cell, Tally};

/// Rows, with those of each cell together.
#[derive(Default)]
pub(crate) struct Groups {
    pub(crate) tally: Tally,
    pub(crate) rows: Vec<u32>,
}

impl Groups {
    /// A counting sort of the `listed` rows, whose `cells` are numbered below `cell_count`.
    pub(crate) fn sort(listed: &[u32], cells: &[Cell], cell_count: usize) -> Self {
        let mut places = count_cells(listed, cells, cell_count);
        let (tally, mut end) = (nonzero(&places), 0);
        for &(cell, rows) in &tally {
            (places[cell.index()], end) = (end, end + rows);
        }
        let mut rows = vec![0; listed.len()];
        for &row in listed {
            let place = &mut places[cells[row as usize].index()];
            rows[*place as usize] = row;
            *place += 1;
        }
        Self { tally, rows }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Cell, &[u32])> {
        let mut rest = &self.rows[..];
        self.tally.iter().map(move |&(cell, rows)| {
            (cell, rest.split_off(..rows as usize).expect("the rows were tallied"))
        })
    }
}

pub(crate) fn count_cells(listed: &[u32], cells: &[Cell], cell_count: usize) -> Vec<u32> {
    let mut counts = vec![0; cell_count];
    listed.iter().for_each(|&row| counts[cells[row as usize].index()] += 1);
    counts
}

pub(crate) fn nonzero(counts: &[u32]) -> Tally {
    let mut tally = Vec::with_capacity(32);
    for (level, counts) in counts.as_chunks::<32>().0.iter().enumerate() {
        if counts.iter().fold(0, |any, count| any | count) != 0 {
            let cells = zip(32 * level.., counts).filter(|(_, rows)| **rows > 0);
            tally.extend(cells.map(|(cell, &rows)| (Cell(cell as u16), rows)));
        }
    }
    tally
}
