//! Every tuning constant of the search for gates, with what it buys.

use crate::constants::constants;

constants! {
    // The objective. Prices are in nats.

    /// What an error costs where the labels are known to be right.
    exact_loss: f64 = 60.0,
    /// The least that an error costs a move.
    least_slope: f64 = 1.0,
    /// An input is one of the columns, or of about so many gates.
    usual_gates: f64 = 16.0,
    /// Added for each input, for saying that there is another.
    input_price: f64 = 0.7,
    /// The price of a gate, less its inputs.
    gate_price: f64 = 1.4,
    /// Added for each input of a vote past the second. It keeps ORs from being folded into wide votes.
    vote_price: f64 = 2.4,
    /// Past so many, the inputs of a gate get no cheaper. It keeps chance ones out of wide gates.
    unordered_inputs: usize = 8,
    /// The errors, as a share of the rarer label, from which a tree of two rates may be shorter.
    many_errors: f64 = 0.25,
    /// An input is weak if it rests on less evidence than this,
    few_rows: f64 = 4.5,
    /// or saves less than this beyond its price.
    doubt_margin: f64 = 6.0,

    // The subsample. Each label has 2,048 rows of it.

    /// The most wrong rows, if right ones could fill the rest.
    wrong_rows: usize = 352,
    /// The most rows that are kept because they refuted a move.
    refuting_rows: usize = 320,
    /// How many are kept of one move.
    refutations: usize = 3,
    /// The work between two draws.
    epoch_work: f64 = 1.5e6,

    // The share of each move.

    grow_share: u32 = 14,
    drop_share: u32 = 19,
    relocate_share: u32 = 11,
    replace_share: u32 = 14,
    everywhere_share: u32 = 2,
    vote_share: u32 = 5,
    adopt_share: u32 = 6,
    factor_share: u32 = 16,
    extract_share: u32 = 5,
    inline_share: u32 = 3,
    /// The inputs of narrower gates are drawn as often as those of this width.
    usual_width: usize = 4,
    /// The most inputs that are made a vote at once.
    most_voters: usize = 24,

    // Holes.

    /// The most rows that a hole must mend: after an edit, of the errors at large, and for a dropped
    /// input. More of them leave fewer places and signals to try.
    repair_seeds: usize = 3,
    /// See `repair_seeds`.
    growth_seeds: usize = 2,
    /// See `repair_seeds`.
    relocation_seeds: usize = 4,
    /// The chance that a further repair may follow one.
    persistence: f64 = 0.25,
    /// The share of the deficit that the first must then make up.
    partial_repair: f64 = 0.6,
    /// The chance of looking below gates that several inputs hold back.
    reconvergence: f64 = 0.3,
    /// The chance that a hole may turn an AND or an OR into a vote.
    vote_sites: f64 = 0.22,

    // Fillings.

    /// The least chance that negated flags are tried. It spares fault trees half of the work.
    least_negation: f64 = 0.03,
    /// The chance that a filling is one signal.
    single_share: f64 = 0.2,
    /// The most signals in most of the others.
    usual_filling: usize = 5,
    /// The chance that there may be as many as `longest_filling`. A wide OR of rare events pays only when whole.
    long_share: f64 = 0.27,
    /// See `long_share`.
    longest_filling: usize = 64,
    /// How much growth fears harm is drawn from this,
    least_caution: f32 = 0.5,
    /// to this much more.
    caution_range: f32 = 1.0,
    /// The random share that is added to what a step mends. It falls along the path, by `noise_decay`.
    growth_noise: f32 = 0.07,
    /// See `growth_noise`.
    noise_decay: f32 = 0.3,
    /// A signal is given up if it keeps less than this of the mended rows, for its share of the harmed.
    pruning: f32 = 0.5,

    // Cooling.

    /// The first and the last temperature.
    hot: f64 = 1.6,
    /// See `hot`.
    cold: f64 = 0.45,
    /// The share of a chain after which errors have their true cost.
    ramp: f64 = 0.5,
    /// At their cheapest, all labels together cost this much.
    first_nats: f64 = 2500.0,
    /// How far towards that a chain starts is drawn from this,
    least_depth: f64 = 0.15,
    /// to this much more.
    depth_range: f64 = 0.6,
    /// About how much dearer one kind of error is than the other at first. That grows pure terms or pure clauses.
    tilt: f64 = 7.0,

    // The budget. Work is in about nanoseconds of one chain.

    /// The chains of a round at effort 1, and at most.
    chains: f64 = 2.0,
    /// See `chains`.
    most_chains: f64 = 64.0,
    /// The blocks of rows that the search starts on.
    first_blocks: usize = 16,
    /// All the work on one block of rows. It grows with their square root.
    most_work: f64 = 1.65e9,
    /// Fewer rows get no less work than these.
    fewest_rows: f64 = 1024.0,
    /// The work that may always pass in vain,
    least_work: f64 = 2e7,
    /// and more for each nat of the cost,
    work_per_nat: f64 = 1e6,
    /// up to this.
    most_patience: f64 = 1e9,
    /// The share of that for a search that goes on with more rows.
    resumed_share: f64 = 0.5,
    /// It may also pass for this many times the work up to the last gain.
    patience: f64 = 1.0,
    /// The nats that count as a gain.
    least_gain: f64 = 4.0,
    /// A round takes this share of the work that may always pass,
    first_round: f64 = 0.15,
    /// or this share of the work so far.
    round_growth: f64 = 0.3,

    // What steps take.

    /// A move, and each gate that it sets.
    move_work: f64 = 500.0,
    /// See `move_work`.
    edit_work: f64 = 150.0,
    /// Reading a block of the subsample for a gate, and one of the pool.
    subsample_work: f64 = 12.0,
    /// See `subsample_work`.
    pool_work: f64 = 8.0,
    /// Drawing the subsample, and each of its variables.
    draw_work: f64 = 8e4,
    /// See `draw_work`.
    draw_var_work: f64 = 100.0,
    /// Reading a signal at a seed.
    trace_work: f64 = 3.0,
    /// A step of growth, and a count in it.
    step_work: f64 = 100.0,
    /// See `step_work`.
    scan_work: f64 = 7.0,
}
