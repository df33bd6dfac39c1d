use std::fs;
use std::path::Path;

use anyhow::Result;
use clap::Parser;
use tempfile::{TempDir, tempdir};

use super::studies::BUILT_IN;

/// Twelve trials of learning, on both sides of recovery, and three of the floor.
const SWEEP: &str = "--vars 16 --terms 8 --rows 20,2000 --algorithm auto,calibrated --seeds 3";

fn run(folder: &Path, flags: &str) -> Result<String> {
    crate::report_of(
        ["experiment", "--out", folder.to_str().unwrap()].into_iter().chain(flags.split(' ')),
    )
}

fn summary(flags: &str) -> String {
    run(tempdir().unwrap().path(), flags).unwrap()
}

fn run_file(text: &str) -> (TempDir, Result<String>) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    fs::write(&path, text).unwrap();
    let out = folder.path().join("out");
    let summary =
        crate::report_of(["experiment", path.to_str().unwrap(), "-o", out.to_str().unwrap()]);
    (folder, summary)
}

/// The CSV without its timings.
fn results(folder: &Path) -> Vec<String> {
    let csv = fs::read_to_string(folder.join("results.csv")).unwrap();
    csv.lines().filter(|line| !line.contains(",seconds,")).map(String::from).collect()
}

fn whole_run(flags: &str) -> TempDir {
    let folder = tempdir().unwrap();
    run(folder.path(), flags).unwrap();
    folder
}

#[test]
fn killed_and_resumed_equals_uninterrupted() {
    let whole = whole_run(SWEEP);
    let journal = fs::read_to_string(whole.path().join("results.jsonl")).unwrap();
    let five: usize = journal.split_inclusive('\n').take(5).map(str::len).sum();
    // The file only grows, so a kill leaves a prefix of it.
    for (cut, kept) in [(9, 0), (five - 1, 4), (five, 5), (five + 40, 5)] {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("results.jsonl"), &journal[..cut]).unwrap();
        let summary = run(folder.path(), SWEEP).unwrap();
        assert!(
            summary.starts_with(&format!("{} trials run, {kept} taken", 15 - kept)),
            "{summary}"
        );
        assert_eq!(results(folder.path()), results(whole.path()));
        assert!(run(folder.path(), SWEEP).unwrap().starts_with("0 trials run"));
    }
    assert!(run(whole.path(), &format!("{SWEEP} --fresh")).unwrap().starts_with("15 trials run"));
}

#[test]
fn three_shards_merged_equal_one_run() {
    let (folder, merge) = (tempdir().unwrap(), format!("{SWEEP} --merge"));
    for shard in 1..=3 {
        let refusal = run(folder.path(), &merge).unwrap_err().to_string();
        assert!(refusal.contains(&format!("lacks {} of the 15", 20 - 5 * shard)), "{refusal}");
        run(folder.path(), &format!("{SWEEP} --shard {shard}/3")).unwrap();
    }
    run(folder.path(), &merge).unwrap();
    assert_eq!(results(folder.path()), results(whole_run(SWEEP).path()));
}

#[test]
fn a_closed_pipe_costs_no_report() {
    let (folder, (reader, mut pipe)) = (tempdir().unwrap(), std::io::pipe().unwrap());
    drop(reader);
    let start = ["xtask", "experiment", "--out", folder.path().to_str().unwrap()];
    let task = crate::Task::parse_from(start.into_iter().chain(SWEEP.split(' ')));
    assert!(crate::is_closed_pipe(&task.run(&mut pipe).unwrap_err()));
    assert!(folder.path().join("report.html").exists() && results(folder.path()).len() > 15);
}

#[test]
fn threads_change_no_result() {
    for sweep in [SWEEP, "--vars 32 --terms 32 --rows 1000 --seeds 2"] {
        let [one, two] = [1, 2].map(|threads| whole_run(&format!("{sweep} --threads {threads}")));
        assert_eq!(results(one.path()), results(two.path()));
    }
}

#[test]
fn the_summary_tells_recovery_from_failure() {
    let summary = summary(SWEEP);
    assert!(summary.contains("algorithm=auto from 2000 examples"), "{summary}");
    assert!(summary.lines().any(|line| line.contains("0 of 3") && line.ends_with("auto rows=20")));
}

#[test]
fn signs_bias_and_noise_reach_the_examples() {
    let task = "--vars 16 --terms 4 --width 3 --rows 4000 --seeds 2";
    for (departure, exact) in [("--signed --bias 0.4", 2), ("--bias 0", 0), ("--noise 0.5", 0)] {
        let summary = summary(&format!("{task} {departure}"));
        assert!(summary.contains(&format!(" {exact} of 2 ")), "{summary}");
    }
}

#[test]
fn each_algorithm_runs_on_an_oracle() {
    let task = "--vars 12 --terms 3 --width 3 --seeds 2 --algorithm";
    for algorithm in ["paper", "paper --parameters --degree 1", "calibrated"] {
        let summary = summary(&format!("{task} {algorithm}"));
        assert!(summary.contains(" 2 of 2 "), "{summary}");
    }
}

#[test]
fn the_default_learner_draws_more_for_a_smaller_error() {
    let folder =
        whole_run("--vars 16 --terms 6 --width 3+4 --seeds 1 --effort 2 --epsilon 0.2,0.001");
    let rows = results(folder.path());
    let examples =
        rows.iter().filter_map(|row| row.split_once(",examples,")?.1.parse::<f64>().ok());
    let [loose, tight] = Vec::from_iter(examples)[..] else { panic!("{rows:?}") };
    assert!(loose < tight);
}

#[test]
fn trials_that_do_not_finish_are_recorded_and_counted() {
    let task = "--vars 12 --terms 3 --width 3 --rows 4000 --seeds 2";
    for (flags, status) in [
        ("--algorithm paper --parameters", ",failed,"),
        ("--algorithm calibrated --time-limit 1e-12", ",out_of_budget,"),
        ("--time-limit 1e-12", ",out_of_budget,"),
    ] {
        let folder = tempdir().unwrap();
        let summary = run(folder.path(), &format!("{task} {flags}")).unwrap();
        assert!(summary.contains("Counted as not exact: 2 "), "{summary}");
        assert!(results(folder.path())[1..].iter().all(|row| row.contains(status)));
    }
}

#[test]
fn a_bad_file_is_refused_by_name_before_any_work() {
    for (text, cause) in [
        ("varz = 3", "unknown key `varz`"),
        ("rows = [1, -2]", "line 2, \"rows = [1, -2]\""),
        ("rows = 1.5", "found `1.5`, expected a whole number"),
        ("family = 'tribe'", "unknown value `tribe`"),
        ("vars = [16, 4]", "vars=4 terms=64 width=6"),
        ("noise = 1.5", "noise=1.5"),
        ("degree = 2", "degree needs"),
        ("signed = true\nalgorithm = 'paper'", "signed needs"),
        ("seeds = 9_000_000_000", "limit"),
    ] {
        let (folder, summary) = run_file(&format!("[[sweep]]\n{text}"));
        let refusal = format!("{:#}", summary.unwrap_err());
        assert!(refusal.contains(cause) && !refusal.contains('\n'), "{refusal}");
        assert!(!folder.path().join("out").exists());
    }
}

#[test]
fn a_list_of_one_seed_is_not_taken_for_a_count() {
    let error = run_file("[[sweep]]\nseeds = [7]").1.unwrap_err();
    assert!(format!("{error:#}").contains("first_seed = 7"), "{error:#}");
}

#[test]
fn a_cell_that_the_axis_cannot_place_is_named() {
    let text = summary("--vars 16 --terms 4 --width 2,2+3,3 --rows 500 --seeds 1");
    assert!(text.contains("not plotted: 1, such as vars=16 terms=4 width=2+3"), "{text}");
}

#[test]
fn a_title_stays_text() {
    let sweep = "[[sweep]]\r\nvars = [8, 12]\r\nterms = 4\r\nrows = 500\r\nseeds = [3, 7]";
    let (folder, summary) = run_file(&format!("\u{feff}title = '<b>\"A\" & B</b>'\r\n{sweep}"));
    summary.unwrap();
    let page = fs::read_to_string(folder.path().join("out/report.html")).unwrap();
    assert!(page.contains("<svg") && page.contains("&lt;b&gt;") && !page.contains("<b>"));
}

#[test]
fn every_study_builds_at_both_sizes() {
    for study in BUILT_IN {
        let [usual, full] = [false, true].map(|is_full| study.build(is_full).unwrap().jobs);
        assert!(usual.iter().chain(&full).all(|job| job.cell.check().is_ok()), "{}", study.name);
    }
}
