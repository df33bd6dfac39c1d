//! The incremental machinery against evaluation from scratch.

use mdnf_core::{Backend, BitColumn, Columns, Oracle, Sample};
use mdnf_random::{ExampleOracle, RandomTree};
use mdnf_tree::Tree;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::chain::{Chain, Cooling, Task};
use super::network::{Network, OUTPUT, Wire};
use super::objective::{Code, Objective};
use super::pool::Pool;
use super::prices::Prices;
use super::rewrite;
use super::signal::Signal;
use super::subsample::Subsample;
use super::values::{BLOCK_ROWS, Values, blocks};
use crate::part::Part;
use crate::search::{Evidence, Language};

const VARS: usize = 12;

fn tree(seed: u64) -> Tree {
    RandomTree { vars: VARS, width: 4, reads: 3, signed: seed % 2 == 1 }.draw(seed).unwrap()
}

/// Row by row, with none of the kernels.
fn table(tree: &Tree, columns: &Columns) -> BitColumn {
    (0..columns.rows()).map(|row| tree.evaluate(&columns.point(row))).collect()
}

fn cube() -> Columns {
    Columns::from_fn(VARS, BLOCK_ROWS, |row, var| row >> var.index() & 1 == 1)
}

fn prices() -> Prices {
    Prices::new(&Language::new(VARS, &[], true, usize::MAX), &[])
}

fn some_wire(network: &Network, rng: &mut impl RngExt) -> Wire {
    network
        .to_wired_tree()
        .1
        .choose(rng)
        .copied()
        .unwrap_or(Wire { gate: OUTPUT, input: network.gate(OUTPUT).inputs[0] })
}

#[test]
fn factoring_extracting_and_inlining_keep_the_function() {
    let (prices, cube, mut applied) = (prices(), cube(), [0; 3]);
    for seed in 0..40 {
        // The cut sets give the rewrites much to do.
        let (tree, rng) = (tree(seed), &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let start =
            if seed % 4 < 3 { Tree::from(&tree.to_formula().unwrap()) } else { tree.clone() };
        let (mut network, expected) = (Network::new(&start, &prices), table(&tree, &cube));
        for step in 0..300 {
            let wire = some_wire(&network, rng);
            let applies = match step % 3 {
                0 => rewrite::factor(&mut network, wire, rng),
                1 => rewrite::extract(&mut network, wire, rng),
                _ => rewrite::inline(&mut network, wire),
            };
            network.tidy();
            if network.price().is_finite() {
                network.commit()
            } else {
                network.undo()
            }
            applied[step % 3] += usize::from(applies);
            assert_eq!(
                network.to_wired_tree().0.evaluate_all(&cube),
                expected,
                "seed {seed}, step {step}"
            );
        }
    }
    assert!(applied.iter().all(|&count| count > 50), "{applied:?}");
}

#[test]
fn values_and_prices_follow_any_edit_and_its_undoing() {
    let (prices, cube) = (prices(), cube());
    for (seed, backend) in (0..12).zip(Backend::available().into_iter().cycle()) {
        let (mut network, rng) =
            (Network::new(&tree(seed), &prices), &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut values = Values::new(1, backend);
        values.reset(&network, &cube);
        for step in 0..60 {
            let (before, wire) =
                (table(&network.to_wired_tree().0, &cube), some_wire(&network, rng));
            match step % 3 {
                0 => _ = rewrite::vote(&mut network, wire.gate, rng),
                1 => _ = rewrite::adopt(&mut network, wire, rng),
                _ => network.replace(wire.gate, wire.input, Signal::constant(rng.random())),
            }
            network.tidy();
            values.follow(&network, &cube);
            if network.price().is_finite() && rng.random_ratio(1, 4) {
                network.commit();
                values.commit();
            } else {
                network.undo();
                values.undo();
                assert_eq!(values.output_column(), before);
            }
            let now = network.to_wired_tree().0;
            assert_eq!(values.output_column(), table(&now, &cube));
            assert!((network.price() - Network::new(&now, &prices).price()).abs() < 1e-9);
        }
    }
}

fn pool_of(sample: &Sample, backend: Backend) -> Pool {
    let (language, rng) = (
        Language::new(sample.vars(), &[], true, usize::MAX),
        &mut Xoshiro256PlusPlus::seed_from_u64(1),
    );
    let mut pool = Pool::new(&Part::whole(sample), &language, rng, backend);
    pool.weigh(Evidence::IN_FULL);
    pool
}

#[test]
fn a_chain_knows_the_cost_of_its_circuit() {
    let prices = &prices();
    for seed in 0..8 {
        let sample = ExampleOracle::of_tree(tree(seed), seed).with_noise(0.05).unwrap().draw(3000);
        let pool = &pool_of(&sample, Backend::best());
        let task = Task { pool, blocks: 1, prices, objective: Objective::new(Code::Errors, pool) };
        let start = task.solution(&Tree::constant(VARS, false));
        let mut chain = Chain::new(
            task,
            &start,
            Cooling { work: 2e7, first_scale: 0.5, first_tilt: 4.0 },
            seed,
        );
        chain.run(1.0);
        let errors = (&table(&chain.best.tree, sample.inputs()) ^ sample.labels()).count_ones();
        assert_eq!(chain.best.confusion.errors(), errors as f64);
        assert!((chain.best.cost - task.solution(&chain.best.tree).cost).abs() < 1e-6);
        assert!(chain.best.cost < 0.5 * start.cost);
    }
}

#[test]
fn the_subsample_weighs_a_column_about_as_the_pool_does() {
    let target = RandomTree::new(40).draw(1).unwrap();
    let sample = ExampleOracle::of_tree(target.clone(), 1).with_noise(0.02).unwrap().draw(30_000);
    for backend in Backend::available() {
        let pool = pool_of(&sample, backend);
        let (output, mut subsample) =
            (target.evaluate_all(&pool.columns), Subsample::new(&pool, pool.blocks()));
        (0..200).for_each(|row| subsample.note_refutation(&pool, row));
        subsample.draw(&pool, output.words(), &mut Xoshiro256PlusPlus::seed_from_u64(2));
        for var in mdnf_core::Var::all(40) {
            let (found, column) = (
                subsample.weigh_all(&blocks(subsample.columns.column(var))[0]),
                sample.inputs().column(var),
            );
            let column = BitColumn::from_words(column, sample.rows());
            for (found, rows) in found.into_iter().zip([&!sample.labels(), sample.labels()]) {
                // Five deviations of a share among 1,200 rows.
                let (expected, slack) =
                    ((&column & rows).count_ones() as f64, 0.072 * rows.count_ones() as f64);
                assert!((found - expected).abs() < slack, "{found} for {expected} on {backend:?}");
            }
        }
    }
}
