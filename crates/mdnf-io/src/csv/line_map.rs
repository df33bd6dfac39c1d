/// The line of the file that each row starts on. A file with no gaps costs one entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineMap {
    // The first row and first line of each run of rows on consecutive lines.
    runs: Vec<(usize, u64)>,
}

impl LineMap {
    /// The line, counted from one, of a row counted from zero.
    pub fn line(&self, row: usize) -> u64 {
        let runs = &self.runs[..self.runs.partition_point(|&(first, _)| first <= row)];
        runs.last().map_or(0, |&(first, line)| line + (row - first) as u64)
    }

    /// Records the line of a row that follows all earlier ones.
    #[inline]
    pub(crate) fn push(&mut self, row: usize, line: u64) {
        if self.runs.last().is_none_or(|&(first, start)| start + (row - first) as u64 != line) {
            self.runs.push((row, line));
        }
    }

    /// Adds the rows of `part`, which counts from row `rows` and line `lines` of this map.
    pub(super) fn append(&mut self, part: &Self, rows: usize, lines: u64) {
        part.runs.iter().for_each(|&(row, line)| self.push(rows + row, lines + line));
    }

    /// The lines of these `rows` alone, which increase.
    pub(crate) fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        let mut kept = Self::default();
        rows.enumerate().for_each(|(place, row)| kept.push(place, self.line(row)));
        kept
    }

    /// Removes and returns the first `rows` rows. The others are renumbered from zero.
    pub(super) fn take_first(&mut self, rows: usize) -> Self {
        let mut rest = Self { runs: vec![(0, self.line(rows))] };
        let later = self.runs.split_off(self.runs.partition_point(|&(first, _)| first < rows));
        later.into_iter().for_each(|(row, line)| rest.push(row - rows, line));
        std::mem::replace(self, rest)
    }
}
