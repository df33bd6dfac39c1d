//! Plants a formula, learns it from examples alone, and compares.

use mdnf::random::{Disagreement, ExampleOracle, RandomDnf};
use mdnf::{Backend, Dnf, Ending, Learner, Oracle, Sample};

fn plant(vars: usize, terms: usize, rows: usize, seed: u64) -> (Dnf, Sample) {
    let target = RandomDnf::new(vars, terms).unwrap().draw(seed);
    let sample = ExampleOracle::new(target.clone(), seed).draw(rows);
    (target, sample)
}

#[test]
fn planted_formulas_are_recovered_exactly() {
    for (vars, terms, rows) in [(32, 32, 8000), (64, 64, 16_000)] {
        for seed in 1..=10 {
            let (target, sample) = plant(vars, terms, rows, seed);
            let learned = Learner::default().learn(&sample);
            assert!(matches!(learned.ending, Ending::Fitted));
            assert_eq!(learned.formula, target.reduce(), "{terms} terms, seed {seed}");
        }
    }
}

#[test]
fn large_formulas_are_recovered_exactly() {
    for (vars, terms) in [(256, 256), (64, 512)] {
        let (target, sample) = plant(vars, terms, 200_000, 1);
        let found = Learner::default().learn(&sample).formula;
        assert_eq!(found, target.reduce(), "{terms} terms");
    }
}

#[test]
fn threads_and_instruction_sets_do_not_change_the_result() {
    // Too few rows to single out the target, so any difference in the search would show.
    let run = |threads, backend| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let (target, sample) = plant(32, 64, 2000, 7);
            let found = Learner::default().seed(9).backend(backend).learn(&sample).formula;
            assert!(found.literals() > 0);
            let error = Disagreement::between(&target, &found, 0);
            assert!(error.rate() > 0.0);
            (found, error)
        })
    };
    let expected = run(1, Backend::best());
    for backend in Backend::available() {
        assert_eq!(run(3, backend), expected, "{backend:?}");
    }
}
