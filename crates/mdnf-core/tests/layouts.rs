//! Packed layouts, judged cell by cell.

use mdnf_core::{Backend, BitColumn, Columns, Error, Oracle, Replay, Rows, Sample, Var, ones};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn seeded_sample(vars: usize, rows: usize) -> Sample {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64((vars + rows) as u64);
    let inputs = Columns::from_fn(vars, rows, |_, _| rng.random());
    Sample::new(inputs, (0..rows).map(|_| rng.random::<bool>()).collect()).unwrap()
}

#[test]
fn transposing_keeps_every_cell_on_every_backend() {
    for (vars, rows) in [
        (0, 5),
        (5, 0),
        (1, 1),
        (63, 65),
        (64, 512),
        (65, 513),
        (200, 1100),
        (512, 70),
        (700, 1030),
    ] {
        let sample = seeded_sample(vars, rows);
        let (columns, start) = (sample.inputs(), rows / 3);
        for backend in Backend::available() {
            let by_row = Rows::from_columns(columns, start..rows, backend);
            for row in start..rows {
                let found = ones(by_row.row(row - start)).map(Var::new);
                assert!(found.eq(columns.point(row).ones()), "{backend:?}, {vars} × {rows}");
            }
            assert_eq!(by_row.to_columns(backend), columns.slice(start..rows));
            let marked = Vec::from_iter(sample.labels().ones().map(|row| row as u32));
            let selected = Rows::from_columns(columns, 0..rows, backend).select(&marked);
            assert_eq!(Rows::from_marked(columns, sample.labels(), backend), selected);
        }
    }
}

#[test]
fn selecting_reorders_and_pads() {
    for vars in [40, 130] {
        let rows = Rows::from_columns(seeded_sample(vars, 9).inputs(), 0..9, Backend::best());
        let picked = rows.select(&[8, u32::MAX, 2]);
        assert_eq!((picked.row(0), picked.row(2)), (rows.row(8), rows.row(2)));
        assert_eq!(ones(picked.row(1)).count(), 0);
    }
}

#[test]
fn columns_are_aligned_and_their_padding_stays_zero() {
    let mut columns = Columns::zeros(3, 70).clone();
    for var in Var::all(3) {
        columns.edit(var, |words| words.fill(u64::MAX));
        assert_eq!(columns.column(var).as_ptr().addr() % 64, 0);
        assert_eq!(ones(columns.column(var)).count(), 70);
    }
    assert_eq!((!&BitColumn::zeros(70)).count_ones(), 70);
}

#[test]
fn replayed_batches_join_up_to_the_sample() {
    let sample = seeded_sample(3, 1000);
    let mut oracle = Replay::new(&sample);
    let batches = [128, 1, 70, 0, 512, 999].map(|rows| oracle.draw(rows));
    assert_eq!(Sample::concat(3, &batches).unwrap(), sample);
    assert_eq!((oracle.remaining(), oracle.draw(1).rows()), (Some(0), 0));
}

#[test]
fn a_count_means_that_many_copies() {
    let sample = seeded_sample(9, 3).with_counts(vec![2, 0, 3]).unwrap();
    assert_eq!(sample.total(), 5);
    assert_eq!(sample.total_in(&BitColumn::from_iter([false, true, true])), 3);
    let mut oracle = Replay::new(&sample);
    let copies = Sample::concat(9, &[oracle.draw(3), oracle.draw(3)]).unwrap();
    let points = |sample: &Sample, rows: [usize; 5]| rows.map(|row| sample.inputs().point(row));
    assert_eq!(points(&copies, [0, 1, 2, 3, 4]), points(&sample, [0, 0, 2, 2, 2]));
}

#[test]
fn mismatched_parts_are_refused() {
    let short = Sample::new(Columns::zeros(1, 2), BitColumn::zeros(1));
    assert_eq!(short, Err(Error::LengthMismatch { what: "labels", found: 1, rows: 2 }));
    assert_eq!(seeded_sample(1, 2).with_counts(vec![u64::MAX, 1]), Err(Error::CountOverflow));
}
