//! Every tuning constant of the search for terms, with what it buys.

use crate::constants::constants;

constants! {
    // The objective. Prices are in nats.

    /// The weight of the code for the formula's errors. It buys accuracy on tables that no formula fits.
    error_weight: f64 = 0.7,
    /// The price of saying that there is noise. It fits a few clean rows, and must stay below a term's
    /// price, or one wrong label would be memorised.
    noise_price: f64 = 8.0,
    /// The rows below which that price rises, to five times itself.
    checked_rows: f64 = 64.0,
    /// How many choices the thresholds of a column are, since neighbours are near copies.
    distinct_thresholds: f64 = 20.0,
    /// The price of a threshold that has been moved. It keeps thresholds from chasing single rows.
    moved_price: f64 = 2.5,
    /// How many rules the priors on widths and on levels count as.
    width_novelty: f64 = 2.0,
    /// See `width_novelty`.
    level_novelty: f64 = 3.0,
    /// Taken off the first rules, for which neighbouring widths and rates would do as well. It buys
    /// ranking on small tables; at 3, false rules begin.
    rebate: f64 = 2.0,
    /// The rules at which the rebate has halved.
    rebate_rules: f64 = 64.0,
    /// The least price of a term, however many siblings it has.
    least_price: f64 = 1.0,
    /// Added for each condition, so that a tie goes to the narrower term.
    tie: f64 = 0.1,
    /// The most that siblings can crowd out other terms.
    most_sibling_share: f64 = 0.97,
    /// The share that is taken off a pure rule where all are siblings. It keeps rare cut sets in.
    sibling_discount: f64 = 0.15,
    /// What a row is worth to a term when every row must be covered. More gives wider, falser terms.
    row_value: f64 = 2.0,
    /// The fewest rows that must share a count for it to be their label's weight.
    fewest_alike: usize = 8,
    /// By what factor missing rules can make the labels of copies look too alike.
    unfit_ratio: f64 = 2.5,

    // Growth.

    /// Rows are weighted for a set whose term holds on this share of them: about three literals
    /// short, which is where paths are won or lost.
    rest_holds: f32 = 0.1,
    /// That share grows with a row's hazard, to this power. It buys speed on many terms.
    hazard_power: f32 = 0.4,
    /// The largest part of a literal's own correlation that is discounted. It buys speed.
    most_discount: f32 = 0.9,
    /// How many literals of rules one plainly correlated flag counts as, when steps are priced by
    /// sign. Without it, large monotone targets are lost among negations.
    votes: f32 = 16.0,
    /// The limits on thinning. At the least, the rows left out tell next to nothing.
    least_thinning: f32 = 0.2,
    /// See `least_thinning`.
    most_thinning: f32 = 64.0,
    /// Thinning leaves this many negative rows, if there are so many.
    fewest_negatives: f32 = 2048.0,
    /// The pairs that start from each single literal.
    fan: usize = 3,
    /// The noise on the z-scores of single literals, so that each round starts elsewhere.
    jitter: f32 = 4.0,
    /// The share of its score that a set must keep when it grows. On fair coins a right literal
    /// doubles the score, and a wrong one halves it.
    keep: f32 = 0.9,
    /// The same in thorough growth. It buys speed on thousands of wide terms.
    keep_thorough: f32 = 0.64,
    /// A literal is dropped if the set keeps this share of its score without it.
    keep_on_dropping: f32 = 0.8,
    /// The scores of narrower sets are too noisy to tell an idle literal from a needed one.
    narrowest_to_drop: usize = 5,
    /// The paths in a round. Many share passes over memory; few waste less on the same terms.
    fewest_paths: usize = 32,
    /// See `fewest_paths`.
    most_paths: usize = 2048,
    /// A round has enough paths to save about this share of the labels' code length.
    round_share: f32 = 0.06,
    /// Thinning aims at this share of paths that end in a rule. Fewer rows are cheaper but blinder.
    wanted_success: f32 = 0.35,
    /// Below this share, more rows are cheaper than more paths.
    poor_success: f32 = 0.25,
    /// Below this share, growth turns thorough.
    rare_success: f32 = 0.15,
    /// Visited sets are forgotten once the labels' code length has fallen to this share.
    tabu_life: f64 = 0.9,
    /// The search starts on at least so many rows, and so many bytes of them.
    first_rows: usize = 1 << 14,
    /// See `first_rows`.
    first_bytes: usize = 1 << 20,

    // Admission.

    /// The most nats that a rule must save while rounds succeed. A false term hides a true one.
    margin: f64 = 4.0,
    /// The most by which it may fall short while nothing is explained, as later terms make it cheaper.
    credit: f64 = 3.0,
    /// About the price of one rule. It caps the credit that a first rule gets for those to come.
    typical_price: f64 = 20.0,
    /// A seeded set is refined if it falls short by at most this share of its price. It buys most of
    /// the accuracy on tables.
    hope: f64 = 0.7,
    /// The same for explored sets, which are many.
    explored_hope: f64 = 0.25,
    /// Refinements in vain after which a round's other sets are left.
    misses: usize = 8,
    /// A rule is marginal if it gains less than this share of its price. A term with one wrong literal
    /// has about half the rows of the true one.
    strong: f64 = 0.7,
    /// The best-connected siblings that are tried for a row.
    siblings_tried: usize = 64,
    /// Among siblings, a rule dearer than this share of the mean is replaced when completing.
    doubtful: f64 = 0.9,
    /// Labels do not look clean if more than this share of the covered rows are false alarms.
    clean_alarms: f64 = 0.005,
    /// Completing is given up when it heads for this many times its budget.
    give_up: f64 = 1.3,

    // The schedule. Work is in estimated cycles.

    /// The rows or rules in a move's first batch.
    batch: usize = 16,
    /// A success saves this share of the labels' code length,
    significant: f64 = 0.01,
    /// and this share of the rules'.
    price_significant: f64 = 0.01,
    /// The work that may pass without one, as a share of the work so far, while some rule is marginal.
    patience: f64 = 0.5,
    /// The same while none is.
    short_patience: f64 = 0.15,
    /// And so much more, about ten milliseconds.
    least_work: f64 = 2e7,
    /// All that may pass once there is no error and no marginal rule. It shortens small formulas.
    settled_work: f64 = 5e6,
    /// The most that may ever pass, some seconds.
    most_work: f64 = 1e10,
    /// The paths that are explored in vain while nothing is explained. They fall with the unexplained
    /// share to the power `hope_power`.
    hopeful_paths: f64 = 8192.0,
    /// See `hopeful_paths`.
    hope_power: i32 = 6,
    /// Below this unexplained share, the baseline turns flat at a stall, and completing is tried.
    nearly_explained: f64 = 0.5,
    /// Below this share, it turns flat even if the labels look clean, and prices count in full.
    little_left: f64 = 0.02,
    /// Rules of many rates make it flat too, unless that would add this share to the labels' length.
    strata_gain: f64 = 0.05,
    /// Beside 1 for exploring, the share of vain work for each move that starts from rows.
    seeded_share: f64 = 0.25,
    /// The same for each move that starts from rules.
    rebuild_share: f64 = 0.5,
    /// All rebuilding may take this many times the other work.
    rebuild_budget: f64 = 1.0,
    /// The rows that a rebuild grows sets around, beyond one for each rule removed.
    rebuild_seeds: usize = 8,
    /// The most rules that it removes. Removing all of a small formula is a restart.
    most_removed: f64 = 32.0,
    /// A rule's chance of removal goes with its price to this power,
    price_power: i32 = 4,
    /// and with the share of its saving that the price takes, to this one.
    weak_power: i32 = 3,

    // Specifications.

    /// The random prime implicants that are drawn for each positive row.
    primes_per_row: usize = 16,
    /// The steps of the choice among them, for each term.
    select_steps: usize = 200,
    /// The most work on either.
    select_work: f64 = 5e8,
}
