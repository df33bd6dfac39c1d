//! Streams rows through an accumulator, and finds the pair of features that moves the label.

use mdnf_fourier::{Accumulator, BitColumn, Columns, Error, Sample, Term};

const FEATURES: usize = 16;
const BATCH_ROWS: usize = 4096;

fn main() -> Result<(), Error> {
    // One word is one row, and every setting of the features occurs once.
    let rows = Vec::from_iter(0..1_u64 << FEATURES);
    let mut counts = Accumulator::new(FEATURES, 2)?;
    for batch in rows.chunks(BATCH_ROWS) {
        let inputs = Columns::from_packed_rows(batch, FEATURES, batch.len())?;
        let labels: BitColumn = batch.iter().map(|row| row >> 3 & row >> 11 & 1 == 1).collect();
        counts.add(&Sample::new(inputs, labels)?)?;
    }

    let fourier = counts.fourier();
    let top = fourier.top(2, 3)?;
    for found in &top {
        println!("{}: {:+.4} ± {:.4}", found.set, found.value, fourier.radius(&found.set, 0.05)?);
    }
    assert_eq!((&top[0].set, top[0].value), (&Term::of([3, 11]), 0.25));
    Ok(())
}
