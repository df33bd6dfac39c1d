//! Every tuning constant of the search, with what it buys.
//!
//! With the `tuning` feature, `MDNF_<NAME>` in the environment overrides one, so that it can be varied.

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr,)*) => {
        pub(crate) struct Config {
            $($(#[$doc])* pub(crate) $name: $kind,)*
        }

        #[cfg(not(feature = "tuning"))]
        pub(crate) const CONFIG: Config = Config { $($name: $value,)* };

        #[cfg(feature = "tuning")]
        pub(crate) static CONFIG: std::sync::LazyLock<Config> = std::sync::LazyLock::new(|| Config {
            $($name: std::env::var(format!("MDNF_{}", stringify!($name).to_uppercase()))
                .map_or($value, |text| text.parse().expect(stringify!($name))),)*
        });
    };
}

constants! {
    threshold_price: f64 = 3.0,
    moved_price: f64 = 2.5,
    least_price: f64 = 1.0,
    noise_price: f64 = 8.0,
    reuse: f64 = 2.0,
    width_novelty: f64 = 1.0,
    level_novelty: f64 = 3.0,
    rest_holds: f32 = 0.1,
    hazard_power: f32 = 0.4,
    most_discount: f32 = 0.9,
    least_thinning: f32 = 0.2,
    most_thinning: f32 = 64.0,
    fewest_negatives: f32 = 2048.0,
    fan: usize = 3,
    jitter: f32 = 4.0,
    hasty_keep: f32 = 0.9,
    thorough_keep: f32 = 0.64,
    keep_on_dropping: f32 = 0.8,
    narrowest_to_drop: usize = 5,
    fewest_walks: usize = 32,
    most_walks: usize = 2048,
    round_share: f32 = 0.06,
    wanted_success: f32 = 0.35,
    poor_success: f32 = 0.25,
    rare_success: f32 = 0.15,
    margin: f64 = 4.0,
    hope: f64 = 0.7,
    strong: f64 = 0.7,
    misses: usize = 8,
    anchors: usize = 16,
    significant: f64 = 0.01,
    patience: f64 = 0.5,
    credit: f64 = 3.0,
    label_weight: f64 = 0.7,
    rebate: f64 = 2.5,
    rebate_rules: f64 = 64.0,
    thin_power: i32 = 2,
    thin_base: f32 = 2.0,
    explore_share: f64 = 1.0,
    short_patience: f64 = 0.1,
    hope_power: i32 = 6,
    stale: f64 = 0.1,
    row_value: f64 = 4.0,
    appraised: usize = 64,
    most_siblings: f64 = 0.9,
    price_significant: f64 = 0.005,
    price_power: i32 = 4,
    weak_power: i32 = 3,
    tabu_stale: f64 = 0.95,
    rebuild_budget: f64 = 1.0,
    tie: f64 = 0.1,
    sibling_discount: f64 = 0.33,
    checked_rows: f64 = 64.0,
    near: f64 = 0.5,
    lone_sibling: f64 = 1.0,
    votes: f32 = 16.0,
    give_up: f64 = 1.3,
    overshoot: usize = 3,
    split: f64 = 1.0,
    round_work: f64 = 0.25,
    least_work: f64 = 2e7,
    hopeful_walks: f64 = 8192.0,
    most_work: f64 = 1e10,
    anchored_share: f64 = 0.25,
    rebuild_share: f64 = 0.5,
    rebuild_walks: usize = 8,
    most_removed: f64 = 32.0,
    first_bytes: usize = 1 << 20,
}
