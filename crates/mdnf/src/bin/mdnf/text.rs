//! Users' names and our numbers, as they appear in reports.

use itertools::Itertools;
pub use mdnf::io::printable;
use mdnf::{Literal, NamedTree, Term, Var};

/// The names of a term's variables. One that has none is `x1`, `x2` and so on.
pub fn names_in(term: &Term, names: &[String]) -> Vec<String> {
    let name = |var: &Var| names.get(var.index()).cloned().unwrap_or_else(|| var.to_string());
    term.vars().iter().map(name).collect()
}

/// An AND of names. One that could be read as something else is quoted.
pub fn conjunction(names: &[String]) -> String {
    if names.is_empty() {
        return "true".into();
    }
    let shown = |name: &String| {
        if matches!(name.as_str(), "" | "true" | "false") || name.contains(['&', '"']) {
            format!("{name:?}")
        } else {
            printable(name)
        }
    };
    names.iter().map(shown).join(" & ")
}

/// An AND of the events of `named`, and their negations.
pub fn signed_conjunction(literals: impl Iterator<Item = Literal>, named: &NamedTree) -> String {
    let shown = |Literal { var, negated }| {
        format!("{}{}", if negated { "not " } else { "" }, conjunction(&[named.name(var)]))
    };
    Some(literals.map(shown).join(" & "))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| conjunction(&[]))
}

/// "1 term", "2 terms".
pub fn counted(count: impl TryInto<u8> + std::fmt::Display + Copy, noun: &str) -> String {
    let plural = if matches!(count.try_into(), Ok(1)) { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// A share in percent, with enough digits that it reads as 0 or 100 only if it is.
pub fn percent(share: f64) -> String {
    let margin = 100.0 * share.min(1.0 - share);
    let digits = if margin > 0.0 { (2.0 - margin.log10().floor()).max(2.0) as usize } else { 0 };
    format!("{:.digits$}%", 100.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_never_rounded_to_all_or_nothing() {
        let shown = [0.0, 2e-6, 0.25, 0.999_998, 1.0].map(percent);
        assert_eq!(shown, ["0%", "0.000200%", "25.00%", "99.999800%", "100%"]);
    }
}
