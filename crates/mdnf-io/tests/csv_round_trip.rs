//! Seeded tables, written plainly and read fast, and the other way round.

use std::fmt::Write;

use mdnf_core::{Backend, Columns, Sample, Var};
use mdnf_io::{CsvOptions, CsvReader, CsvWriter, Target, read_csv};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn seeded_sample(vars: usize, rows: usize) -> Sample {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64((vars * 1000 + rows) as u64);
    let inputs = Columns::from_fn(vars, rows, |_, _| rng.random());
    Sample::new(inputs, (0..rows).map(|_| rng.random::<bool>()).collect()).unwrap()
}

fn cells(sample: &Sample, row: usize) -> Vec<String> {
    let bits = Var::all(sample.vars()).map(|var| sample.inputs().get(row, var));
    bits.chain([sample.labels().get(row)]).map(|bit| u8::from(bit).to_string()).collect()
}

fn plain_text(sample: &Sample) -> String {
    let header: String = (1..=sample.vars()).map(|number| format!("x{number},")).collect();
    (0..sample.rows()).fold(header + "y\n", |text, row| text + &cells(sample, row).join(",") + "\n")
}

fn shapes() -> impl Iterator<Item = Sample> {
    let small = [0, 1, 31, 62, 63, 64, 65, 127, 128, 200]
        .into_iter()
        .flat_map(|vars| [1, 63, 64, 65, 512, 513].map(|rows| (vars, rows)));
    // Several batches; several blocks; and rows longer than a block.
    let large = [(2, 300_000), (1100, 1100), (300_000, 4)];
    small.chain(large).map(|(vars, rows)| seeded_sample(vars, rows))
}

#[test]
fn every_backend_reads_what_was_plainly_written() {
    for sample in shapes() {
        let text = plain_text(&sample);
        for backend in Backend::available() {
            let options = CsvOptions { backend, ..CsvOptions::default() };
            let read = read_csv(text.as_bytes(), &options).unwrap();
            let shape = (sample.vars(), sample.rows());
            assert!(read.sample == sample, "{backend:?}, {shape:?}");
            assert_eq!(read.lines.line(sample.rows() - 1), sample.rows() as u64 + 1);
        }
    }
}

#[test]
fn the_writer_matches_plain_formatting() {
    for sample in shapes() {
        let mut writer = CsvWriter::new(Vec::new(), sample.vars()).unwrap();
        let cut = sample.rows() / 3;
        writer.write(&sample.slice(0..cut)).unwrap();
        writer.write(&sample.slice(cut..sample.rows())).unwrap();
        let shape = (sample.vars(), sample.rows());
        assert!(writer.into_inner() == plain_text(&sample).as_bytes(), "{shape:?}");
    }
}

#[test]
fn clean_and_untidy_rows_mix_on_any_number_of_threads() {
    let (vars, rows) = (70, 70_000);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let counts = (0..rows).map(|_| rng.random_range(0..100_000)).collect();
    let sample = seeded_sample(vars, rows).with_counts(counts).unwrap();
    let arrange = |mut cells: Vec<String>, note: &str, count: String| {
        cells.rotate_right(1);
        cells.insert(5, note.into());
        cells.insert(40, count);
        cells
    };
    let names = Var::all(vars).map(|var| var.to_string()).chain(["y".into()]).collect();
    let mut text = arrange(names, "note", "n".into()).join(",") + "\n";
    let (mut line, mut lines) = (2, Vec::new());
    for row in 0..rows {
        let note = ["", "5\" pipe", "\"a,\n1,0\n\"", "ok"][rng.random_range(0..4)];
        let cells = arrange(cells(&sample, row), note, sample.count(row).to_string());
        let gap = if rng.random_ratio(1, 8) { " , " } else { "," };
        let gap = if note.starts_with('"') { "," } else { gap };
        let end = ["\n", "\r\n", "\r", "\n\n", "\r\n,,\r\n"][rng.random_range(0..5)];
        write!(text, "{}{end}", cells.join(gap)).unwrap();
        lines.push(line);
        line += (note.matches('\n').count() + end.matches('\n').count().max(1)) as u64;
    }
    for (backend, threads) in Backend::available().into_iter().zip([1, 3].into_iter().cycle()) {
        let options = CsvOptions {
            target: Target::Column("y".into()),
            count: Some("n".into()),
            ignore: vec!["note".into()],
            backend,
            ..CsvOptions::default()
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let read = pool.install(|| read_csv(text.as_bytes(), &options)).unwrap();
        assert!(read.sample == sample, "{backend:?}");
        assert!((0..rows).map(|row| read.lines.line(row)).eq(lines.iter().copied()));
    }
}

#[test]
fn any_wrong_byte_in_a_clean_row_is_caught() {
    let text = plain_text(&seeded_sample(130, 40));
    let start = text.match_indices('\n').nth(29).unwrap().0 + 1;
    for backend in Backend::available() {
        let options = CsvOptions { backend, ..CsvOptions::default() };
        for at in start..start + 262 {
            let mut damaged = text.clone().into_bytes();
            damaged[at] = b'2';
            let error = read_csv(&damaged[..], &options).unwrap_err();
            assert_eq!(error.line(), Some(31), "{backend:?}, byte {at}");
        }
    }
}

#[test]
fn batches_come_in_order_and_end_at_an_error() {
    let sample = seeded_sample(3, 400_000);
    let text = plain_text(&sample) + "0,1\n";
    let mut reader = CsvReader::new(text.as_bytes(), &CsvOptions::default()).unwrap();
    let mut rows = 0;
    let error = loop {
        match reader.next().unwrap() {
            Ok((batch, lines)) => {
                assert!(batch == sample.slice(rows..rows + batch.rows()));
                assert_eq!(lines.line(0), rows as u64 + 2);
                rows += batch.rows();
            }
            Err(error) => break error,
        }
    };
    assert!(rows > 200_000);
    assert_eq!(error.line(), Some(400_002));
    assert!(reader.next().is_none());
}
