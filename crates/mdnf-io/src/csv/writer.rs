use std::io::{self, Write};
use std::ops::Range;

use mdnf_core::{Backend, Rows, Sample, Var};
use rayon::prelude::*;

use crate::text::clean_name;

/// About how much text a thread makes at a time.
const PIECE_BYTES: usize = 1 << 19;

/// The eight cells that each byte of a packed row spells, each with its comma.
static SPELLINGS: [[u8; 16]; 256] = {
    let (mut table, mut cell) = ([[b','; 16]; 256], 0);
    while cell < 256 * 8 {
        let (byte, bit) = (cell / 8, cell % 8);
        table[byte][2 * bit] = b'0' + (byte >> bit & 1) as u8;
        cell += 1;
    }
    table
};

/// Writes samples as one 0/1 table with the header `x1,...,xn,y`, or with given names.
pub struct CsvWriter<W> {
    out: W,
    vars: usize,
    // Text that is made but not written, and the buffers to make the next text in.
    unwritten: Vec<Vec<u8>>,
    spare: Vec<Vec<u8>>,
}

impl<W: Write> CsvWriter<W> {
    /// Writes the header for `vars` variables.
    ///
    /// # Errors
    /// If `out` does.
    pub fn new(out: W, vars: usize) -> io::Result<Self> {
        Self::with_names(out, &Vec::from_iter(Var::all(vars).map(|var| var.to_string())))
    }

    /// Writes a header of these `names`. The label is `y`, with as many `_` as make it distinct.
    ///
    /// # Errors
    /// If `out` does.
    pub fn with_names(mut out: W, names: &[String]) -> io::Result<Self> {
        let mut label = String::from("y");
        while names.contains(&label) {
            label.push('_');
        }
        let header: String = names.iter().map(|name| header_cell(name) + ",").collect();
        out.write_all((header + &label + "\n").as_bytes())?;
        Ok(Self { out, vars: names.len(), unwritten: Vec::new(), spare: Vec::new() })
    }

    /// Writes the rows of `sample`. Rayon's threads make the text while this one writes it.
    ///
    /// # Errors
    /// If the destination does.
    ///
    /// # Panics
    /// If the sample has row counts, or another number of variables than the header.
    pub fn write(&mut self, sample: &Sample) -> io::Result<()> {
        assert_eq!(sample.vars(), self.vars, "the sample does not fit the header");
        assert!(sample.counts().is_none(), "the table has no count column");
        // A power of two, so that pieces split the columns' lines evenly.
        let piece_rows = (PIECE_BYTES / (2 * self.vars + 2)).next_power_of_two().max(64);
        let pieces: Vec<_> = (0..sample.rows())
            .step_by(piece_rows)
            .map(|start| start..sample.rows().min(start + piece_rows))
            .collect();
        // The empty round at the end writes out the one before it.
        for round in pieces.chunks(rayon::current_num_threads()).chain([&[][..]]) {
            self.spare.resize_with(round.len(), Vec::new);
            let jobs = self.spare.par_iter_mut().zip(round);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| jobs.for_each(|(text, rows)| spell(sample, rows.clone(), text)));
                self.unwritten.iter().try_for_each(|text| self.out.write_all(text))
            })?;
            std::mem::swap(&mut self.unwritten, &mut self.spare);
        }
        Ok(())
    }

    /// The destination, which has been given every row but is not flushed.
    pub fn into_inner(self) -> W {
        self.out
    }
}

/// A name as a cell that reads back the same, and that a spreadsheet takes for text.
fn header_cell(name: &str) -> String {
    let name = clean_name(name);
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return name;
    }
    // The space keeps it from being a formula, and the reader trims it off.
    let guard = if name.starts_with(['=', '+', '-', '@']) { " " } else { "" };
    format!("\"{guard}{}\"", name.replace('"', "\"\""))
}

/// Overwrites `text` with the lines of `rows`.
fn spell(sample: &Sample, rows: Range<usize>, text: &mut Vec<u8>) {
    let packed = Rows::from_columns(sample.inputs(), rows.clone(), Backend::best());
    let line_bytes = 2 * sample.vars() + 2;
    // Whole words are spelled, and the next line overwrites the excess.
    text.resize(rows.len() * line_bytes + 128, 0);
    for (place, row) in rows.clone().enumerate() {
        let line = &mut text[place * line_bytes..];
        for (cells, word) in line.as_chunks_mut::<128>().0.iter_mut().zip(packed.row(place)) {
            for (eight, byte) in cells.as_chunks_mut().0.iter_mut().zip(word.to_le_bytes()) {
                *eight = SPELLINGS[usize::from(byte)];
            }
        }
        let label = b'0' + u8::from(sample.labels().get(row));
        line[line_bytes - 2..line_bytes].copy_from_slice(&[label, b'\n']);
    }
    text.truncate(rows.len() * line_bytes);
}
