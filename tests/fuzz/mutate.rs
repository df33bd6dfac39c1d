//! A seeded mutation fuzzer. With no coverage to guide it, it keeps inputs that end in a new way.

use std::collections::HashSet;
use std::panic::{RefUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

/// The inputs that a target gets when no time is asked for.
const BRIEF_RUNS: u64 = 2000;
/// Longer inputs are cut: many short ones find more.
const MOST_BYTES: usize = 4096;
/// The most inputs that are kept to be mutated again.
const MOST_KEPT: usize = 2000;

/// Numbers at the edges of types and limits, between spaces.
const NUMBERS: &str = "0 1 2 -1 -0 63 64 65 65537 16777217 4294967295 4294967296 1000000000000 \
    9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 \
    1e308 1e999 1e-320 0.5 1,234 NaN inf -inf";
/// Text that means something in some format, between tildes.
const TOKENS: &str = "\n~\r~\r\n~\t~ ~,~;~|~\"~'~\\~{~}~[~]~:~#~%~?~-~.~\0~\u{1b}~\u{feff}~\u{202e}~\
    \u{a0}~é~€~null~true~NA~\"\"";

/// Gives `read` mutations of `seeds`. It says what it read, or why not, and must never panic.
pub fn fuzz(
    name: &str,
    seeds: &[impl AsRef<[u8]>],
    read: impl Fn(&[u8]) -> Result<String, String> + RefUnwindSafe + Sync,
) {
    // Inside a pool of one, no input waits for another thread to wake.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let seeds = Vec::from_iter(seeds.iter().map(|seed| seed.as_ref().to_vec()));
    pool.install(|| run(name, &seeds, &read));
}

fn run(
    name: &str,
    seeds: &[Vec<u8>],
    read: impl Fn(&[u8]) -> Result<String, String> + RefUnwindSafe,
) {
    let time = setting("FUZZ_SECONDS").map(Duration::from_secs);
    let mut rng = Generator::seed_from_u64(setting("FUZZ_SEED").unwrap_or(0));
    let mut kept = seeds.to_vec();
    kept.iter().for_each(|seed| drop(read(seed).expect("each seed is a good file")));
    let (start, mut endings, mut runs, mut accepted) = (Instant::now(), HashSet::new(), 0, 0);
    while time.map_or(runs < BRIEF_RUNS, |time| start.elapsed() < time) {
        // Most kept inputs are broken already, so the good ones get half of the turns.
        let parents = if rng.random() { &kept[..seeds.len()] } else { &kept };
        let mut input = parents.choose(&mut rng).unwrap().clone();
        for _ in 0..1 << rng.random_range(0..3) {
            mutate(&mut input, kept.choose(&mut rng).unwrap(), &mut rng);
        }
        let Ok(ending) = catch_unwind(|| read(&input)) else {
            panic!("{name} panicked on b\"{}\"", input.escape_ascii());
        };
        (runs, accepted) = (runs + 1, accepted + u64::from(ending.is_ok()));
        if kept.len() < MOST_KEPT && endings.insert(ending.map_err(|cause| gist(&cause))) {
            kept.push(input);
        }
    }
    println!("{name}: {runs} inputs, {accepted} accepted, {} kept", kept.len());
    assert!(0 < accepted && accepted < runs, "the mutations are too wild or too tame");
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} is {text:?}, expected a whole number")))
}

/// A message without its numbers, up to the text that it quotes.
fn gist(message: &str) -> String {
    message.chars().take_while(|c| !"\"`".contains(*c)).filter(|c| !c.is_ascii_digit()).collect()
}

fn mutate(input: &mut Vec<u8>, donor: &[u8], rng: &mut Generator) {
    let pick = |list: &str, gap: char, rng: &mut Generator| {
        Vec::from_iter(list.split(gap)).choose(rng).unwrap().as_bytes().to_vec()
    };
    let at = rng.random_range(0..=input.len());
    let span = at..input.len().min(at + rng.random_range(1..16));
    let (place, text) = match rng.random_range(0..10) {
        0 => (at..input.len().min(at + 1), vec![rng.random()]),
        1 => (span, Vec::new()),
        2 => (at..input.len(), Vec::new()),
        3 => (at..at, pick(TOKENS, '~', rng)),
        4 => (at..at, input[span].repeat(rng.random_range(1..70))),
        5 | 6 => {
            let digit = (at..input.len()).find(|&at| input[at].is_ascii_digit()).unwrap_or(at);
            (run_around(input, digit, u8::is_ascii_digit), pick(NUMBERS, ' ', rng))
        }
        7 => {
            let theirs = rng.random_range(0..=donor.len());
            let word = |text, at| run_around(text, at, u8::is_ascii_alphanumeric);
            (word(input, at), donor[word(donor, theirs)].to_vec())
        }
        8 => {
            let start = run_around(input, at, |&byte| byte != b'\n').start;
            let lines = Vec::from_iter(donor.split_inclusive(|&byte| byte == b'\n'));
            (start..start, lines.choose(rng).map_or(Vec::new(), |line| line.to_vec()))
        }
        // A whole word of a binary file.
        _ => {
            let word = (1u64 << rng.random_range(0..64)) - rng.random_range(0..2);
            (at / 8 * 8..input.len().min(at / 8 * 8 + 8), word.to_le_bytes().to_vec())
        }
    };
    input.splice(place, text);
    input.truncate(MOST_BYTES);
}

fn run_around(text: &[u8], at: usize, belongs: fn(&u8) -> bool) -> std::ops::Range<usize> {
    let before = text[..at].iter().rev().take_while(|byte| belongs(byte)).count();
    at - before..at + text[at..].iter().take_while(|byte| belongs(byte)).count()
}
