use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::Backend;

#[test]
fn cells_and_parities_match_the_plain_count() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (vars, degree, rows) in [(0, 2, 9), (3, 5, 70), (9, 4, 600), (70, 2, 130)] {
        let inputs = Columns::from_fn(vars, rows, |_, _| rng.random());
        let marked: BitColumn = (0..rows).map(|_| rng.random::<bool>()).collect();
        let mut halves = [(); 2].map(|()| SetCounts::new(vars, degree).unwrap());
        for (half, rows) in zip(&mut halves, [0..rows / 2, rows / 2..rows]) {
            half.add(&inputs.slice(rows.clone()), &marked.slice(rows));
        }
        let [mut counts, other] = halves;
        counts.merge(&other);
        for set in (0..=degree).flat_map(|size| Var::all(vars).combinations(size)) {
            let ones_in =
                |row, set: &[Var]| set.iter().filter(|&&var| inputs.get(row, var)).count();
            let parity = marked.ones().map(|row| 1 - 2 * (ones_in(row, &set) % 2) as i64);
            assert_eq!(counts.parity_sum(&set), parity.sum::<i64>());
            let (zeros, ones) = set.split_at(set.len() / 2);
            let inside = marked
                .ones()
                .filter(|&row| ones_in(row, zeros) == 0 && ones_in(row, ones) == ones.len());
            assert_eq!(counts.cell(ones, zeros), inside.count() as u64);
        }
    }
}

#[test]
fn a_table_too_large_is_refused() {
    assert!(matches!(SetCounts::new(100_000, 3), Err(Error::TooManySets { .. })));
}

/// Random rows, of which about three in four are marked. Each variable has a density of its own,
/// and some are constant, which fills the narrow counters fastest.
fn draw(vars: usize, rows: usize) -> (Columns, BitColumn) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64((vars + rows) as u64);
    let densities = [0.5, 1.0, 0.9, 0.0, 0.5, 1.0, 0.2];
    let inputs = Columns::from_fn(vars, rows, |_, var| rng.random_bool(densities[var.index() % 7]));
    (inputs, (0..rows).map(|_| rng.random_bool(0.75)).collect())
}

/// The count of every set of `degree`, in colexicographic order.
fn plain_counts(rows: &MarkedRows, degree: usize) -> Vec<u64> {
    fn extend(rows: &MarkedRows, kept: &[usize], below: usize, left: usize, found: &mut Vec<u64>) {
        if left == 0 {
            return found.push(kept.iter().map(|&row| rows.counts.map_or(1, |all| all[row])).sum());
        }
        for var in Var::all(below) {
            let kept = kept.iter().copied().filter(|&row| rows.inputs.get(row, var)).collect_vec();
            extend(rows, &kept, var.index(), left - 1, found);
        }
    }
    let mut found = Vec::new();
    extend(rows, &rows.marked.ones().collect_vec(), rows.vars(), degree, &mut found);
    found
}

/// Checks that each method, instruction set and number of threads visits each set once, rightly.
fn check_every_path(rows: MarkedRows, degree: usize) {
    let expected = plain_counts(&rows, degree).into_iter().map(Some).collect_vec();
    let methods = Method::ALL.into_iter().filter(|method| method.cycles(&rows, degree).is_finite());
    for (method, backend, threads) in itertools::iproduct!(methods, Backend::available(), [1, 3]) {
        let found = Mutex::new(vec![None; expected.len()]);
        method.visit(
            &rows.with_backend(backend),
            degree,
            false,
            &mut vec![(); threads],
            &|(), run| {
                assert!(run.tail.len() == degree - 1 && run.tail.is_sorted());
                let found = &mut found.lock().unwrap()[run_start(run.tail) + run.first..];
                for (place, &count) in run.counts.iter().enumerate() {
                    assert_eq!(found[place].replace(count), None, "a set was visited twice");
                }
            },
        );
        let shape = (rows.vars(), rows.inputs.rows(), degree);
        assert!(*found.lock().unwrap() == expected, "{method:?} {backend:?} {threads} {shape:?}");
    }
}

#[test]
fn every_path_is_exact_where_words_and_batches_end() {
    for rows in [0, 1, 63, 64, 65, 511, 512, 513, 680, 1400] {
        for (vars, degrees) in [(0, 1..3), (1, 1..4), (2, 1..4), (7, 1..9), (65, 1..4)] {
            let (inputs, marked) = draw(vars, rows);
            degrees.for_each(|degree| check_every_path(MarkedRows::new(&inputs, &marked), degree));
        }
    }
}

#[test]
fn every_path_is_exact_across_blocks_and_past_16_bits() {
    for (vars, rows, degree) in
        [(2051, 20, 2), (330, 800, 2), (131, 300, 3), (67, 90, 4), (9, 400_000, 2), (9, 400_000, 3)]
    {
        let (inputs, marked) = draw(vars, rows);
        check_every_path(MarkedRows::new(&inputs, &marked), degree);
    }
}

#[test]
fn every_path_is_exact_however_the_marks_lie() {
    let (rows, (inputs, _)) = (70_000, draw(70, 70_000));
    let patterns: [fn(usize) -> bool; 5] = [
        |_| false,
        |row| row % 4099 == 7,
        // One of a line's streams takes every row.
        |row| row / 64 % 8 == 3,
        |row| (20_000..45_000).contains(&row),
        |row| row % 3 == 0,
    ];
    for pattern in patterns {
        let marked: BitColumn = (0..rows).map(pattern).collect();
        check_every_path(MarkedRows::new(&inputs, &marked), 2);
        check_every_path(MarkedRows::new(&inputs.select(&Var::all(12).collect_vec()), &marked), 3);
    }
}

#[test]
fn a_copy_of_the_marked_rows_loses_none() {
    let rows = (2 * squeeze::PLAN_LINES + 1) * mdnf_core::LINE_BITS;
    let inputs = Columns::from_fn(1, rows, |_, _| true);
    let patterns: [fn(usize) -> bool; 3] =
        [|_| true, |row| row / 64 % 8 == 3, |row| row % 4099 < 65];
    for (pattern, backend) in itertools::iproduct!(patterns, Backend::available()) {
        let marked: BitColumn = (0..rows).map(pattern).collect();
        let copy = squeeze::marked_rows(&inputs, &marked, backend);
        assert_eq!(Term::of([0]).cover(&copy).count_ones(), marked.count_ones(), "{backend:?}");
    }
}

#[test]
fn every_size_of_group_is_exact() {
    let (inputs, marked) = draw(23, 9000);
    let rows = MarkedRows::new(&inputs, &marked);
    for (degree, group, is_copied) in
        itertools::iproduct!([3, 4], 1..=plan::MAX_GROUP, [false, true])
    {
        let plan = plan::Plan { group, is_copied, pass_lines: 7, cycles: 0.0 };
        let mut found = [vec![0; choose(23, degree)]];
        tiling::visit(
            &buckets::Buckets::new(&rows, degree, plan, false),
            &mut found,
            &|found, run| {
                add_counts(&mut found[run_start(run.tail) + run.first..], run.counts);
            },
        );
        assert_eq!(found[0], plain_counts(&rows, degree), "{degree} {group} {is_copied}");
    }
}

#[test]
fn triples_are_exact_across_blocks() {
    let (inputs, marked) = draw(1030, 40);
    let rows = MarkedRows::new(&inputs, &marked);
    let mut visited = [0, 0];
    Method::Buckets.visit(&rows, 3, false, &mut visited, &|visited, run| {
        *visited += run.counts.len();
        let word = |var| inputs.column(var)[0];
        let kept = marked.words()[0] & word(run.tail[0]) & word(run.tail[1]);
        let last = word(Var::new(run.first + run.counts.len() - 1));
        assert_eq!(run.counts.last(), Some(&(kept & last).count_ones().into()));
    });
    assert_eq!(visited[0] + visited[1], 1030 * 1029 * 1028 / 6);
}

#[test]
fn every_path_takes_counts_as_copies() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for (vars, rows, largest) in [(5, 9, 0), (12, 20_000, 5), (70, 128, 1 << 56), (4, 1, 1 << 63)] {
        let (inputs, marked) = draw(vars, rows);
        let counts = Vec::from_iter((0..rows).map(|_| rng.random_range(0..=largest)));
        let rows = MarkedRows::new(&inputs, &marked).with_counts(Some(&counts));
        assert_eq!([rows.total()], *plain_counts(&rows, 0));
        (1..=if vars < 64 { 4 } else { 2 }).for_each(|degree| check_every_path(rows, degree));
    }
}

#[test]
fn a_table_counts_past_2_to_the_32_rows() {
    let (inputs, marked) = draw(3, 1 << 22);
    let rows = MarkedRows::new(&inputs, &marked);
    let batches = (1 << 32) / rows.total() + 1;
    let mut counts = SetCounts::new(3, 2).unwrap();
    (0..batches).for_each(|_| counts.add_rows(&rows));
    assert!(counts.rows() > 1 << 32);
    for size in 0..=2 {
        let expected = plain_counts(&rows, size).iter().map(|count| count * batches).collect_vec();
        assert_eq!(counts.table(size), expected);
    }
}

#[test]
fn runs_of_a_table_hold_the_sets_that_extend_a_tail() {
    let (inputs, marked) = draw(200, 100);
    let mut counts = SetCounts::new(200, 2).unwrap();
    counts.add(&inputs, &marked);
    let runs = Var::all(200).flat_map(|var| counts.run(&[var]).to_vec()).collect_vec();
    assert_eq!(runs, plain_counts(&MarkedRows::new(&inputs, &marked), 2));
    assert_eq!(counts.run(&[]), counts.table(1));
}
