//! The studies: which trials each runs, and what it plots.

mod lemmas;
mod scaling;
mod scores;
mod sweeps;
mod trees;

use anyhow::Result;

use super::cell::Job;
use super::plot::Plot;
use super::statistics::Group;
use super::sweep::Plan;

type Plotter = Box<dyn Fn(&[Group]) -> Vec<Plot>>;
type Design = (Vec<Job>, Plotter);

pub struct Study {
    pub name: &'static str,
    pub title: String,
    pub about: &'static str,
    pub is_users: bool,
    pub jobs: Vec<Job>,
    pub plots: Plotter,
}

impl Study {
    pub fn of_user(plan: &Plan, is_full: bool) -> Result<Self> {
        let (jobs, plots) = sweeps::of_plan(plan, is_full)?;
        let title = plan.title.clone().unwrap_or("Sweep".into());
        Ok(Self { name: "sweep", title, about: "", is_users: true, jobs, plots })
    }
}

pub struct BuiltIn {
    pub name: &'static str,
    pub title: &'static str,
    about: &'static str,
    design: fn(bool) -> Result<Design>,
}

impl BuiltIn {
    pub fn build(&self, is_full: bool) -> Result<Study> {
        let (Self { name, title, about, .. }, (jobs, plots)) = (self, (self.design)(is_full)?);
        Ok(Study { name, title: (*title).into(), about, is_users: false, jobs, plots })
    }
}

pub const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "recovery",
        title: "Recovery against the number of examples",
        about: "The default learner and the calibrated variant of Algorithm A, on random formulas. \
            The floor is the larger of the bits that name a target and the median number of \
            examples until every term has been the only one satisfied.",
        design: sweeps::recovery,
    },
    BuiltIn {
        name: "trees",
        title: "Fault trees: terms beside gates",
        about: "Both searches on uniform examples of random fault trees. A tree is recovered if the \
            result has just its minimal cut sets.",
        design: trees::design,
    },
    BuiltIn {
        name: "scaling",
        title: "Scaling with the number of terms",
        about: "The fewest examples from which the default learner was exact, coming down in steps \
            of 1.2 to its first failure, and the time of that run on one thread. Exponents are \
            least-squares fits with 95% intervals, and describe these sizes only.",
        design: scaling::design,
    },
    BuiltIn {
        name: "scores",
        title: "Lemma 4: do scores tell co-occurring sets from the rest?",
        about: "A triple co-occurs if some term holds it. Algorithm A needs a threshold that all \
            such triples reach and no others do: a place where one curve is at 1 and the other at 0. \
            A log score can be negative, so its curves may start below 1.",
        design: scores::design,
    },
    BuiltIn {
        name: "lemmas",
        title: "Lemmas 7 to 10: measured quantities beside their bounds",
        about: "Random formulas with t = n^1.5, at s = 3. The lemmas speak of sufficiently large n, \
            so a miss here does not refute them. Unstated constants are 1, and #g is counted at the \
            set with the greatest Υ. Where a search is cut short, the extreme that it reached is shown.",
        design: lemmas::design,
    },
    BuiltIn {
        name: "theorem",
        title: "Theorem 5: Algorithm A's failure rate beside δ",
        about: "Algorithm A on targets that meet the theorem's conditions, with the parameters that \
            the checker finds. A run fails if its error exceeds ε = 0.01 or it does not finish.",
        design: sweeps::theorem,
    },
    BuiltIn {
        name: "width",
        title: "Sections 5.1 and 7: other widths, and read-k formulas",
        about: "The paper takes k = log t so that both labels are likely. In a read-k formula, no \
            variable is in more than a given number of terms.",
        design: sweeps::width,
    },
    BuiltIn {
        name: "robustness",
        title: "Label noise and input bias",
        about: "Both are outside the paper's setting. Error is measured against the true labels, \
            under the same bias.",
        design: sweeps::robustness,
    },
];
