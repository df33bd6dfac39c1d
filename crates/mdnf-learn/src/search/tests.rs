//! The objective, the cover and each move, on their own.

use mdnf_core::{Attribute, Columns, Dnf, Literal, Numbers, Oracle, Sample, Scale, Term, Var};
use mdnf_random::{ExampleOracle, RandomDnf};
use rand::{RngExt, SeedableRng};

use super::condition::Conjunction;
use super::grow::Tabu;
use super::objective::{Cell, LEVELS, LIKELY};
use super::pace::Pace;
use super::prices::Prices;
use super::refine::{Care, refine};
use super::*;

fn term(vars: &[usize]) -> Conjunction {
    vars.iter().map(|&var| Literal::from(Var::new(var)).into()).collect()
}

fn labelled(vars: usize, terms: &[&[usize]], rows: usize, noise: f64) -> Sample {
    let target = Dnf::new(vars, terms.iter().map(|vars| Term::of(vars.to_vec())).collect());
    ExampleOracle::new(target.unwrap(), 1).with_noise(noise).unwrap().draw(rows)
}

/// Runs `test` on an empty cover of `sample`.
fn with_moves(sample: &Sample, attributes: &[Attribute], test: impl FnOnce(&mut Moves)) {
    let (part, language) =
        (Part::whole(sample), Language::new(sample.vars(), attributes, true, 99));
    let pool = Pool::new(&part, &language, &part.rows, Evidence::ONCE, Backend::best());
    let mut watch = |_: &_| ControlFlow::Continue(());
    let context = &mut Context::new(Xoshiro256PlusPlus::seed_from_u64(1), 1.0, &mut watch);
    test(&mut Moves {
        cover: &mut Cover::new(&pool, Objective::new(true, false), Vec::new()),
        context,
    });
}

fn add(moves: &mut Moves, terms: &[&[usize]]) {
    for vars in terms {
        let rule = moves.cover.appraise(term(vars));
        moves.cover.add(rule);
        moves.cover.fit();
    }
    moves.cover.fit_prices();
}

fn terms_of(moves: &Moves) -> Vec<Conjunction> {
    let mut terms = Vec::from_iter(moves.cover.rules.iter().map(|rule| rule.term.clone()));
    terms.sort();
    terms
}

#[test]
fn savings_are_the_fall_in_each_rows_loss() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for stratified in [false, true] {
        let mut cell = || {
            Cell::new(rng.random(), rng.random_range(0..13), rng.random_range(0..3))
                .at_level(rng.random_range(0..3) * 9)
        };
        let tally = Vec::from_iter((1..200).map(|rows| (cell(), rows)));
        let mut objective = Objective::new(stratified, false);
        objective.fit(&tally);
        for (level, saving) in objective.savings(&tally).into_iter().enumerate() {
            let fall = |&(cell, rows): &(Cell, u32)| {
                f64::from(rows)
                    * (objective.loss(cell)
                        - objective.loss(cell.at_level(cell.level().max(level))))
            };
            assert!((saving - tally.iter().map(fall).sum::<f64>()).abs() < 1e-6, "level {level}");
        }
    }
}

#[test]
fn the_baseline_rises_with_the_stratum_and_rates_follow_their_rows() {
    let cells = |stratum, level, negatives, positives| {
        [(false, negatives), (true, positives)].map(|(label, rows)| {
            (Cell::new(label, stratum, Cell::FRACTION_DIGITS).at_level(level), rows)
        })
    };
    let tally = [
        cells(0, 0, 900, 100),
        cells(1, 0, 500, 500),
        cells(2, 0, 700, 300),
        cells(0, LIKELY, 44_000, 56_000),
    ]
    .concat();
    let mut objective = Objective::new(true, false);
    (0..2).for_each(|_| objective.fit(&tally));
    let chances = [0, 2, 4, 6].map(|place| objective.chance(tally[place].0).positive);
    assert!(
        std::iter::zip(chances, [0.1, 0.4, 0.4, 0.56])
            .all(|(found, rate)| (found - rate).abs() < 1e-3),
        "{chances:?}"
    );
}

#[test]
fn the_cover_matches_row_by_row_evaluation() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for rows in [1, 63, 64, 65, 513, 5000] {
        let counts = (0..rows).map(|_| rng.random_range(1..9)).collect();
        let sample = labelled(70, &[&[0, 1]], rows, 0.2).with_counts(counts).unwrap();
        with_moves(&sample, &[], |Moves { cover, .. }| {
            for _ in 0..40 {
                let literal =
                    |_| Condition::from(Literal::from_code(Var::new(rng.random_range(0..140))));
                let rule = cover.appraise((0..3).map(literal).collect());
                cover.add(Rule { level: rng.random_range(20..LEVELS), ..rule });
                if rng.random_bool(0.4) {
                    cover.remove(rng.random_range(0..cover.rules.len()));
                }
            }
            let mut loss = 0.0;
            for (row, &cell) in cover.pool.cells.iter().enumerate() {
                let origin = cover.pool.origin[row] as usize;
                let holds = |at: &Condition| {
                    sample.inputs().get(origin, at.literal.var) != at.literal.negated
                };
                let rules =
                    cover.rules.iter().filter(|rule| rule.term.literals().iter().all(holds));
                let cell = cell.at_level(rules.map(|rule| rule.level).max().unwrap_or(0));
                assert_eq!(cover.cell(row), cell);
                loss += cover.objective.loss(cell);
            }
            assert!((cover.loss() - loss).abs() < 1e-6 * loss);
        });
    }
}

#[test]
fn a_gain_is_the_fall_in_cost_once_the_baseline_is_fitted() {
    with_moves(
        &labelled(30, &[&[0, 1]], 4000, 0.0),
        &[Attribute { vars: 0..30, numbers: None, thresholds: Vec::new(), scale: Scale::Decimal }],
        |moves| {
            let (before, rule) = (moves.cover.cost(), moves.cover.appraise(term(&[0, 1])));
            add(moves, &[&[0, 1]]);
            assert!(
                (before - moves.cover.cost() - moves.cover.price_of_any_noise() - rule.gain).abs()
                    < 1.0
            );
        },
    );
}

#[test]
fn what_is_in_use_gets_cheaper() {
    let language = Language::new(40, &[], true, 9);
    let mut prices = Prices::new(&language);
    let family = Vec::from_iter((0..24).map(|index| term(&[index % 6, 6 + index / 6, 10, 11])));
    let fresh = prices.of_term(&family[0]);
    family[1..].iter().for_each(|member| prices.note(member, TOP, 1));
    prices.fit(family[1..].iter());
    let stranger = term(&[20, 21, 22, 23]);
    let negated = stranger
        .literals()
        .iter()
        .map(|at| Literal { negated: true, ..at.literal }.into())
        .collect();
    assert!(prices.of_term(&family[0]) < fresh.min(prices.of_term(&stranger)) - 5.0);
    assert!(
        prices.of_term(&stranger) < prices.of_term(&negated)
            && prices.of_level(TOP) < prices.of_level(TOP - 1)
    );
    family[1..].iter().for_each(|member| prices.note(member, TOP, -1));
    prices.fit([].into_iter());
    assert_eq!(prices.of_term(&family[0]), fresh);
}

#[test]
fn refining_adds_drops_swaps_and_chooses_the_rate() {
    with_moves(&labelled(30, &[&[0, 1, 2, 3]], 8000, 0.1), &[], |moves| {
        for start in [&[0, 1, 2][..], &[0, 1, 2, 3, 9], &[0, 1, 2, 9]] {
            let rule = refine(moves.cover, term(start), None, Care::Thorough);
            assert_eq!(rule.term, term(&[0, 1, 2, 3]), "from {start:?}");
            assert!((0.85..0.95).contains(&moves.cover.objective.rate(rule.level)));
        }
    });
}

#[test]
fn refining_moves_a_threshold_past_several_offered_ones() {
    let (numbers, thresholds) =
        (Vec::from_iter((0..1000).map(f64::from)), vec![200.0, 400.0, 600.0, 800.0]);
    let inputs = Columns::from_fn(4, 1000, |row, var| numbers[row] >= thresholds[var.index()]);
    let sample =
        Sample::new(inputs, numbers.iter().map(|&number| number >= 637.0).collect()).unwrap();
    let attributes = [Attribute {
        vars: 0..4,
        numbers: Some(Numbers::Dense(&numbers)),
        thresholds,
        scale: Scale::Decimal,
    }];
    with_moves(&sample, &attributes, |moves| {
        let rule = refine(moves.cover, term(&[0]), None, Care::Thorough);
        assert_eq!(rule.term.literals(), [Condition::at(&attributes[0], 637.0, false)]);
    });
}

#[test]
fn refining_says_one_value_in_place_of_excluding_the_others() {
    let inputs = Columns::from_fn(4, 400, |row, var| row % 4 == var.index());
    let sample = Sample::new(inputs, (0..400).map(|row| row % 4 == 3).collect()).unwrap();
    with_moves(
        &sample,
        &[Attribute { vars: 0..4, numbers: None, thresholds: Vec::new(), scale: Scale::Decimal }],
        |moves| {
            let others = Var::all(3).map(|var| Literal { var, negated: true }.into()).collect();
            assert_eq!(refine(moves.cover, others, None, Care::Thorough).term, term(&[3]));
        },
    );
}

#[test]
fn both_kinds_of_growth_find_terms() {
    let (first, second) = ([0, 1, 2], [3, 4, 5, 6]);
    let sample = labelled(40, &[&first, &second], 3000, 0.02);
    with_moves(&sample, &[], |moves| {
        assert!(moves.explore(&Pace::new(40), &mut Tabu::default()).success > 0.0);
        assert!(terms_of(moves).contains(&term(&first)));
    });
    with_moves(&sample, &[], |moves| {
        add(moves, &[&first]);
        moves.cover_rows(16, 0.0);
        assert_eq!(terms_of(moves), [term(&first), term(&second)]);
    });
}

#[test]
fn siblings_cover_what_their_family_leaves() {
    let family = Vec::from_iter((0..25).map(|index| [index % 5, 5 + index / 5, 10]));
    let family = Vec::from_iter(family.iter().map(|vars| &vars[..]));
    let target = Dnf::new(30, family.iter().map(|vars| Term::of(vars.to_vec())).collect()).unwrap();
    with_moves(&ExampleOracle::new(target, 1).with_bias(0.2).unwrap().draw(20_000), &[], |moves| {
        add(moves, &family[1..]);
        assert_eq!(moves.cover_by_siblings(4), 1);
        assert!(terms_of(moves).contains(&term(family[0])));
    });
}

#[test]
fn a_sweep_joins_fragments_and_drops_what_does_not_pay() {
    with_moves(&labelled(30, &[&[0, 1]], 3000, 0.05), &[], |moves| {
        add(moves, &[&[0, 1, 7], &[0, 1, 8], &[20, 21, 22]]);
        moves.sweep(3);
        assert_eq!(terms_of(moves), [term(&[0, 1])]);
    });
}

#[test]
fn rebuilding_never_costs_more_and_mends_a_poor_cover() {
    with_moves(&labelled(30, &[&[0, 1, 2], &[0, 3, 4]], 3000, 0.02), &[], |moves| {
        add(moves, &[&[0]]);
        for _ in 0..30 {
            let before = moves.cover.running_cost();
            moves.rebuild();
            assert!(moves.cover.running_cost() < before + 1e-3);
        }
        assert!([[0, 1, 2], [0, 3, 4]].iter().all(|vars| terms_of(moves).contains(&term(vars))));
    });
}

#[test]
fn completing_covers_clean_rows_and_leaves_noisy_ones() {
    for noise in [0.0, 0.05] {
        with_moves(&labelled(30, &[&[0, 1], &[2, 3, 4, 5, 6, 7]], 3000, noise), &[], |moves| {
            add(moves, &[&[0, 1]]);
            moves.complete();
            assert_eq!(
                (moves.cover.rules.len(), moves.cover.misfits() == 0),
                if noise == 0.0 { (2, true) } else { (1, false) }
            );
        });
    }
}

#[test]
fn the_quick_refutation_spares_true_terms_and_stops_wider_ones() {
    let target = RandomDnf::new(32, 16).unwrap().draw(1).reduce();
    with_moves(
        &ExampleOracle::new(target.clone(), 1).with_noise(0.05).unwrap().draw(40_000),
        &[],
        |moves| {
            let terms = Vec::from_iter(
                target
                    .terms()
                    .iter()
                    .map(|term| Vec::from_iter(term.vars().iter().map(|var| var.index()))),
            );
            add(moves, &Vec::from_iter(terms.iter().map(Vec::as_slice)));
            for index in 0..terms.len() {
                let old = moves.cover.remove(index);
                let rule = moves.cover.appraise(old.term);
                assert!(!moves.cover.refutes(&rule.term, rule.level));
                assert!(
                    moves.cover.refutes(&rule.term.without(rule.term.literals()[0]), rule.level)
                );
                let [light, thorough] = [Care::Light, Care::Thorough]
                    .map(|care| refine(moves.cover, rule.term.clone(), None, care).term);
                assert_eq!(light, thorough);
                moves.cover.add(rule);
            }
        },
    );
}
