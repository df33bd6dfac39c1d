use mdnf_core::Point;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

/// The same weighted rows twice: packed, and as a plain list.
fn twins(vars: usize, sizes: &[usize], backend: Backend) -> (WeightedRows, Vec<(Point, u64)>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(vars as u64);
    let total = sizes.iter().sum();
    let columns = Columns::from_fn(vars, total, |_, _| rng.random_bool(0.8));
    let mut order = (0..total as u32).rev();
    let groups: Vec<(Vec<u32>, u16)> = (sizes.iter().zip([WeightedRows::MAX_WEIGHT, 1, 0, 77]))
        .map(|(&size, weight)| (order.by_ref().take(size).collect(), weight))
        .collect();
    let plain = (groups.iter())
        .flat_map(|(rows, weight)| {
            rows.iter().map(|&row| (columns.point(row as usize), u64::from(*weight)))
        })
        .collect();
    let source = Rows::from_columns(&columns, 0..total, backend);
    let groups = groups.iter().map(|(rows, weight)| (&rows[..], *weight));
    (WeightedRows::gather(&source, groups, backend), plain)
}

fn weight_of(plain: &[(Point, u64)], set: &Cube) -> u64 {
    plain
        .iter()
        .filter(|(point, _)| set.literals().iter().all(|at| point.get(at.var) != at.negated))
        .map(|(_, weight)| weight)
        .sum()
}

fn cases() -> impl Iterator<Item = (WeightedRows, Vec<(Point, u64)>, Vec<Cube>)> {
    let shapes: [(usize, &[usize]); 7] = [
        (1, &[]),
        (1, &[1]),
        (3, &[63, 64, 0, 65]),
        (65, &[511, 513, 5, 512]),
        (130, &[700, 14, 15, 16]),
        (600, &[300, 41]),
        // Past every block size, and past what 32 bits hold.
        (5, &[200_000, 3]),
    ];
    shapes.into_iter().flat_map(|(vars, sizes)| {
        Backend::available().into_iter().map(move |backend| {
            let (packed, plain) = twins(vars, sizes, backend);
            let sets = (0..7).map(|width| {
                Cube::from_iter((0..width).map(|place| Literal {
                    var: Var::new((place * 37 + width) % vars),
                    negated: (place + width) % 3 == 1,
                }))
            });
            (packed, plain, sets.collect())
        })
    })
}

#[test]
fn both_kernels_and_their_mix_match_the_plain_count() {
    for (packed, plain, sets) in cases() {
        let (vars, level) = (packed.columns.vars(), packed.backend.level());
        let expected: Vec<u64> = (sets.iter())
            .flat_map(|set| Var::all(vars).map(|var| weight_of(&plain, &set.with(var.into()))))
            .collect();
        let mut found = [(); 3].map(|()| vec![0; expected.len()]);
        let mut jobs = Vec::from_iter(zip(&sets, found[0].chunks_mut(vars)));

        dispatch!(level, simd => by_column::count(simd, &packed.columns, &packed.lane_weights, 0..packed.columns.lines(), &mut jobs));
        let mut jobs = Vec::from_iter(zip(&sets, found[1].chunks_mut(vars)));
        dispatch!(level, simd => by_row::count(simd, &packed, 0..packed.columns.lines(), &mut jobs));
        packed.count_extensions(&sets, &mut found[2]);
        for (kernel, found) in zip(["by column", "by row", "mixed"], found) {
            assert_eq!(found, expected, "{kernel}, {:?}, {vars} variables", packed.backend);
        }
    }
}

#[test]
fn reductions_match_the_plain_count() {
    for (packed, plain, sets) in cases() {
        for (set, found) in zip(&sets, packed.count_reductions(&sets)) {
            let reduced = set.literals().iter().map(|&at| set.without(at)).chain([set.clone()]);
            assert_eq!(
                found,
                Vec::from_iter(reduced.map(|set| weight_of(&plain, &set))),
                "{:?}",
                packed.backend
            );
        }
        assert_eq!(packed.total(), weight_of(&plain, &Cube::default()));
    }
}

#[cfg(feature = "parallel")]
#[test]
fn threads_that_share_out_the_rows_count_as_one_does() {
    let (vars, rows) = (1024, 140_000);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut source = Rows::zeros(vars, rows);
    (0..rows).for_each(|row| source.edit(row, |words| words.fill_with(|| rng.random())));
    let order = Vec::from_iter(0..rows as u32);
    let packed = WeightedRows::gather(&source, zip(order.chunks(30_001), 1..), Backend::best());
    assert!(vars * packed.columns.lines() >= SHARED_LINES);
    let sets =
        Vec::from_iter((0..6).map(|width| Cube::from_iter(Var::all(width).map(Literal::from))));
    let [one, three] = [1, 3].map(|threads| {
        let mut counts = Vec::new();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| packed.count_extensions(&sets, &mut counts));
        counts
    });
    assert_eq!(one, three);
}

#[test]
fn listed_rows_are_the_set_bits() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (words, density) in [(0, 0.5), (1, 1.0), (127, 0.01), (129, 0.04), (300, 0.3), (300, 1.0)] {
        let mut word =
            |_| (0..64).fold(0, |word, _| word << 1 | u64::from(rng.random_bool(density)));
        let mask = Vec::from_iter((0..words).map(&mut word));
        let mut listed = listing::list_rows(&mask, Backend::best());
        listed.sort_unstable();
        assert!(listed.into_iter().map(|row| row as usize).eq(mdnf_core::ones(&mask)));
    }
}
