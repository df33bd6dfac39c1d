//! The analysis of "Learning random monotone DNF", judged by full truth tables.

mod counterexamples;
mod golden;
mod lemmas;
mod table;
