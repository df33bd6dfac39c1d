//! Runs of blank lines are skipped in bulk, and still count towards the line that an error names.

use mdnf_io::{CsvOptions, read_dnf, read_table};

/// Enough to fill several blocks.
const LINES: usize = 1_200_000;

#[test]
fn an_error_after_many_blank_lines_names_its_line() {
    for blank in ["\n", "\r\n", "\r", " \n"] {
        let gap = blank.repeat(LINES);
        let table = format!("{gap}a,y\n1,1\n0,0\n1,1\n{gap}1\n");
        let found = read_table(table.as_bytes(), &CsvOptions::default()).unwrap_err().in_file("f");
        assert!(found.starts_with(&format!("f:{}: ", 2 * LINES + 5)), "{blank:?}: {found}");

        let found = read_dnf(format!("{gap}p dnf 1 1\n{gap}2 0\n").as_bytes()).unwrap_err();
        let found = found.in_file("f");
        assert!(found.starts_with(&format!("f:{}: ", 2 * LINES + 2)), "{blank:?}: {found}");
    }
}
