use mdnf_fourier::*;

use crate::{naive, seeded_sample, with_large_counts};

const VERSION_1: &[u8] = include_bytes!("accumulator-v1.bin");

fn counted(sample: &Sample, degree: usize) -> Accumulator {
    let mut counts = Accumulator::new(sample.vars(), degree).unwrap();
    counts.add(sample).unwrap();
    counts
}

#[test]
fn any_split_of_the_rows_gives_the_same_bytes() {
    let sample = with_large_counts(seeded_sample(12, 1100, 0.5, 1));
    let whole = counted(&sample, 3);
    for cut in [0, 1, 63, 512, 513, 1100] {
        let (front, back) = (sample.slice(0..cut), sample.slice(cut..1100));
        let (mut added, mut merged) = (counted(&front, 3), counted(&back, 3));
        merged.merge(&Accumulator::from_bytes(&added.to_bytes()).unwrap()).unwrap();
        added.add(&back).unwrap();
        assert_eq!(added, whole);
        assert_eq!(merged.to_bytes(), whole.to_bytes());
    }
}

#[test]
fn counts_stay_exact_past_2_to_the_32_rows_and_never_wrap() {
    let (sample, set) = (seeded_sample(12, 1001, 0.5, 2), Term::of([0, 1, 7]));
    let mut counts = counted(&sample, 3);
    let once = counts.positives().parity_sum(set.vars());
    for doublings in 1..=53 {
        counts.merge(&counts.clone()).unwrap();
        assert_eq!(counts.positives().parity_sum(set.vars()), once << doublings);
        assert_eq!(
            counts.fourier().all(3).unwrap().get(&set),
            Some(naive(&sample, &set, &[], None))
        );
    }
    let full = counts.clone();
    assert_eq!(counts.merge(&full), Err(Error::Data(DataError::CountOverflow)));
    assert_eq!(counts, full);
}

#[test]
fn other_shapes_do_not_merge() {
    let mut counts = Accumulator::new(5, 2).unwrap();
    let other_vars = counts.add(&seeded_sample(6, 1, 0.5, 1));
    assert_eq!(other_vars, Err(Error::OtherVars { found: 6, expected: 5 }));
    let other_degree = counts.merge(&Accumulator::new(5, 3).unwrap());
    assert_eq!(other_degree, Err(Error::OtherDegrees { found: (3, 1), expected: (2, 1) }));
}

#[test]
fn reading_undoes_writing() {
    for (seed, (vars, degree)) in (1..).zip([(1, 0), (1, 1), (5, 5), (9, 4), (64, 2), (65, 3)]) {
        let counts = counted(&with_large_counts(seeded_sample(vars, 200, 0.3, seed)), degree);
        assert_eq!(Accumulator::from_bytes(&counts.to_bytes()), Ok(counts));
    }
}

#[test]
fn version_1_stays_readable() {
    let inputs = Columns::from_byte_rows(&[1, 1, 0, 0, 1, 1, 1, 0, 1], 3, 3).unwrap();
    let sample = Sample::new(inputs, BitColumn::from_bytes(&[1, 1, 0]).unwrap()).unwrap();
    let expected = counted(&sample.with_counts(vec![1 << 40, 2, 5]).unwrap(), 2);
    assert_eq!(Accumulator::from_bytes(VERSION_1), Ok(expected.clone()));
    assert_eq!(expected.to_bytes(), VERSION_1);
}

#[test]
fn damaged_and_newer_bytes_are_refused_by_name() {
    let refusal = |bytes: &[u8]| Accumulator::from_bytes(bytes).unwrap_err().to_string();
    for bit in 0..8 * VERSION_1.len() {
        let mut bytes = VERSION_1.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let cause = match bit {
            0..64 => "not a saved accumulator",
            64 => "its version is 0",
            65..128 => "newer than the 1",
            _ => "damaged",
        };
        assert!(refusal(&bytes).contains(cause), "bit {bit}: {}", refusal(&bytes));
    }
    for length in 8..VERSION_1.len() {
        assert!(refusal(&VERSION_1[..length]).contains("damaged"));
    }
    assert!(refusal(&[VERSION_1, &[0]].concat()).contains("damaged"));
}
