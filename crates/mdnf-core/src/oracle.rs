use crate::Sample;

/// A source of labelled examples: the paper's EX(f, D).
pub trait Oracle {
    /// The number of variables of every example.
    fn vars(&self) -> usize;

    /// The next `rows` examples, without row counts. Fewer come back only when the source runs dry.
    fn draw(&mut self, rows: usize) -> Sample;

    /// How many examples are left, or `None` if there is no end or it is unknown.
    fn remaining(&self) -> Option<u64> {
        None
    }
}

impl<O: Oracle + ?Sized> Oracle for &mut O {
    fn vars(&self) -> usize {
        (**self).vars()
    }

    fn draw(&mut self, rows: usize) -> Sample {
        (**self).draw(rows)
    }

    fn remaining(&self) -> Option<u64> {
        (**self).remaining()
    }
}

/// An oracle that hands out a sample's examples once, in order, and then runs dry.
///
/// A row of count c comes c times in succession. Draws are only as random as the rows' order.
#[derive(Clone, Debug)]
pub struct Replay<'a> {
    sample: &'a Sample,
    next_row: usize,
    copies_taken: u64,
    remaining: u64,
}

impl<'a> Replay<'a> {
    /// Starts at the first row of `sample`.
    pub fn new(sample: &'a Sample) -> Self {
        Self { sample, next_row: 0, copies_taken: 0, remaining: sample.total() }
    }

    fn draw_copies(&mut self, rows: usize) -> Sample {
        let mut picked = Vec::with_capacity(rows);
        while picked.len() < rows {
            if self.copies_taken < self.sample.count(self.next_row) {
                picked.push(self.next_row);
                self.copies_taken += 1;
            } else {
                (self.next_row, self.copies_taken) = (self.next_row + 1, 0);
            }
        }
        let (inputs, labels) = (self.sample.inputs(), self.sample.labels());
        let inputs =
            crate::Columns::from_fn(inputs.vars(), rows, |row, var| inputs.get(picked[row], var));
        let labels = picked.iter().map(|&row| labels.get(row)).collect();
        Sample::new(inputs, labels).expect("each picked row has a label")
    }
}

impl Oracle for Replay<'_> {
    fn vars(&self) -> usize {
        self.sample.vars()
    }

    fn draw(&mut self, rows: usize) -> Sample {
        let rows = self.remaining.min(rows as u64) as usize;
        self.remaining -= rows as u64;
        if self.sample.counts().is_some() {
            return self.draw_copies(rows);
        }
        self.next_row += rows;
        self.sample.slice(self.next_row - rows..self.next_row)
    }

    fn remaining(&self) -> Option<u64> {
        Some(self.remaining)
    }
}
