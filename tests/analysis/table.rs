//! Full truth tables: as the product counts them, and as Section 3 takes them apart.

use std::iter::zip;

use mdnf::fourier::SetCounts;
use mdnf::random::Conditions;
use mdnf::{Columns, Dnf, Term};

/// `"12+34"` is x1 x2 ∨ x3 x4.
pub fn formula(vars: usize, text: &str) -> Dnf {
    Dnf::new(vars, text.split('+').map(set).collect()).unwrap()
}

/// `"12"` is {x1, x2}.
pub fn set(text: &str) -> Term {
    Term::of(text.bytes().map(|digit| usize::from(digit - b'1')))
}

pub fn check(formula: &Dnf, set_size: usize) -> Conditions {
    Conditions::check(formula, set_size, 0).unwrap()
}

/// The counts, up to degree 3, over all the inputs where the formula is `value`.
pub fn counts(formula: &Dnf, value: bool) -> SetCounts {
    let vars = formula.vars();
    let cube = Columns::from_fn(vars, 1 << vars, |row, var| row >> var.index() & 1 == 1);
    let ones = formula.evaluate_all(&cube);
    let mut counts = SetCounts::new(vars, vars.min(3)).unwrap();
    counts.add(&cube, &if value { ones } else { !&ones });
    counts
}

/// (−1)^s f̂(S), which a term that holds S makes positive.
pub fn signed_coefficient(formula: &Dnf, set: &Term) -> f64 {
    let sum = sign(set.width()) * counts(formula, true).parity_sum(set.vars());
    sum as f64 / f64::from(1 << formula.vars())
}

pub fn sign(size: usize) -> i64 {
    if size.is_multiple_of(2) { 1 } else { -1 }
}

/// A formula split by a set S into the g_U of Section 3.1.
///
/// A subset U is a mask over S. A collection C is a mask over those.
pub struct Split {
    /// For each input x, the C for which x is in P_C.
    pub parts: Vec<u32>,
    /// For each input x, Con_S(x) · 2^(s+n), from the definition in (1).
    contributions: Vec<i64>,
    size: usize,
}

impl Split {
    pub fn new(formula: &Dnf, set: &Term) -> Self {
        let subset = |term: &Term| -> usize {
            zip(set.vars(), 0..).map(|(&var, bit)| usize::from(term.contains(var)) << bit).sum()
        };
        let g = |wanted: usize, x: usize| {
            let mut terms = formula.terms().iter().filter(|term| subset(term) == wanted);
            terms.any(|t| t.vars().iter().all(|&v| set.contains(v) || x >> v.index() & 1 == 1))
        };
        let (inputs, subsets) = (0..1 << formula.vars(), 0..1usize << set.width());
        let part = |x| subsets.clone().map(|u| u32::from(g(u, x)) << u).sum();
        let contribution = |x| {
            let true_at = subsets.clone().filter(|&u| (0..=u).any(|v| v & !u == 0 && g(v, x)));
            true_at.map(|u| sign(u.count_ones() as usize)).sum()
        };
        Self {
            parts: inputs.clone().map(part).collect(),
            contributions: inputs.map(contribution).collect(),
            size: set.width(),
        }
    }

    /// Con_S(x).
    pub fn of_input(&self, x: usize) -> f64 {
        self.contributions[x] as f64 / (self.parts.len() << self.size) as f64
    }

    /// Con_S(C).
    pub fn of_part(&self, part: u32) -> f64 {
        (0..self.parts.len()).filter(|&x| self.parts[x] == part).map(|x| self.of_input(x)).sum()
    }

    /// The members of C.
    pub fn members(part: u32) -> impl Iterator<Item = usize> + Clone {
        (0..32).filter(move |subset| part >> subset & 1 == 1)
    }

    /// Whether C covers S.
    pub fn covers(&self, part: u32) -> bool {
        Self::members(part).fold(0, |union, subset| union | subset) == (1 << self.size) - 1
    }
}
