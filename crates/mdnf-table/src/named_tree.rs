//! Any model as a fault tree over named events, and back.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Literal, SignedDnf, Term, Var};
use mdnf_tree::{Input, Tree};
use rayon::prelude::*;

use crate::condition::Distinct;
use crate::{Condition, Error, Evidence, Gates, Model, Table, Test};

/// A fault tree as an engineer's file holds it. A formula is a tree of two levels.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedTree {
    /// The gates.
    pub tree: Tree,
    /// The name of each variable, if they have any. Otherwise they are `x1`, `x2` and so on.
    pub names: Option<Vec<String>>,
    /// The name of each gate, if they have any.
    pub gate_names: Option<Vec<String>>,
    /// The probabilities that are known.
    pub probabilities: BTreeMap<Var, f64>,
    /// The failure rates of events that have one in place of a probability.
    pub failure_rates: BTreeMap<Var, f64>,
    /// Two events that test one column of a table, if any do.
    pub linked: Option<[Var; 2]>,
}

impl NamedTree {
    /// With no names for the gates, and no probabilities.
    pub fn new(tree: Tree, names: Option<Vec<String>>) -> Self {
        Self {
            tree,
            names,
            gate_names: None,
            probabilities: BTreeMap::new(),
            failure_rates: BTreeMap::new(),
            linked: None,
        }
    }

    /// What `var` is called.
    pub fn name(&self, var: Var) -> String {
        self.names.as_ref().map_or_else(|| var.to_string(), |names| names[var.index()].clone())
    }

    /// Why its figures are only those of independent events, if some are [linked](Self::linked).
    pub fn caveat(&self) -> Option<String> {
        let [first, second] = self.linked?.map(|var| self.name(var));
        Some(format!(
            "{first:?} and {second:?} test one column, yet cut sets and probabilities take all events as independent. \
             Some sets may be impossible, and the figures wrong."
        ))
    }

    /// What each of `literals` is called, such as `pump` or `not pump`.
    pub fn literal_names(&self, literals: impl Iterator<Item = Literal>) -> Vec<String> {
        literals
            .map(
                |at| {
                    if at.negated {
                        format!("not {}", self.name(at.var))
                    } else {
                        self.name(at.var)
                    }
                },
            )
            .collect()
    }

    /// The events that gates read, and whose probability is not known.
    pub fn unknown_events(&self) -> Vec<Var> {
        self.tree.events().into_iter().filter(|var| !self.probabilities.contains_key(var)).collect()
    }

    /// Sets the probabilities of the events with these names, and gives back the names that no event has.
    pub fn set_probabilities(
        &mut self,
        probabilities: impl IntoIterator<Item = (String, f64)>,
    ) -> Vec<String> {
        let vars =
            HashMap::<_, _>::from_iter(Var::all(self.tree.vars()).map(|var| (self.name(var), var)));
        let mut strangers = Vec::new();
        for (name, chance) in probabilities {
            match vars.get(&name) {
                Some(&var) => self.set_probability(var, chance),
                None => strangers.push(name),
            }
        }
        strangers
    }

    /// Replaces the probability or the failure rate of one event.
    pub fn set_probability(&mut self, var: Var, probability: f64) {
        self.probabilities.insert(var, probability);
        self.failure_rates.remove(&var);
    }

    /// Both trees over the same variables, with the names and probabilities of both on the first.
    ///
    /// Variables match by name. They match by position only if no name is shared, and either one side has
    /// no names or both are formulas.
    ///
    /// # Errors
    /// If the variables are too many together.
    pub fn aligned(mut self, other: Self) -> Result<(Self, Tree), mdnf_tree::Error> {
        let are_trees = self.names.is_some()
            && other.names.is_some()
            && (self.gate_names.is_some() || other.gate_names.is_some());
        // A file that was made from one with no names has x1, x2 and so on.
        let is_numbered = |name: &String| {
            name.strip_prefix('x').is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let has_numbered = [&self, &other]
            .iter()
            .any(|named| named.names.as_ref().is_some_and(|names| names.iter().all(is_numbered)));
        let names_of = |named: &Self| match &named.names {
            Some(names) => names.clone(),
            None => Var::all(named.tree.vars())
                .filter(|_| has_numbered)
                .map(|var| var.to_string())
                .collect(),
        };
        let (ours, theirs) = (names_of(&self), names_of(&other));
        let mut names = Vec::from_iter(ours.iter().chain(&theirs).unique().cloned());
        let places = (are_trees || names.len() < ours.len() + theirs.len()).then(|| {
            let positions: HashMap<_, _> = zip(&names, Var::all(names.len())).collect();
            Vec::from_iter(theirs.iter().map(|name| positions[name]))
        });
        let vars = places.as_ref().map_or(self.tree.vars().max(other.tree.vars()), |_| names.len());
        if places.is_none() {
            names = if ours.is_empty() { theirs } else { ours };
        }
        self.names = (!names.is_empty()).then(|| {
            names.extend(Var::all(vars).skip(names.len()).map(|var| var.to_string()));
            names
        });
        let moved = |var: Var| places.as_ref().map_or(var, |places| places[var.index()]);
        let known = BTreeSet::from_iter(
            self.probabilities.keys().chain(self.failure_rates.keys()).copied(),
        );
        for (own, given) in [
            (&mut self.probabilities, other.probabilities),
            (&mut self.failure_rates, other.failure_rates),
        ] {
            own.extend(
                given
                    .into_iter()
                    .map(|(var, value)| (moved(var), value))
                    .filter(|(var, _)| !known.contains(var)),
            );
        }
        let other =
            other.tree.renamed(vars, |literal| Literal { var: moved(literal.var), ..literal })?;
        Ok((Self { tree: self.tree.renamed(vars, |literal| literal)?, ..self }, other))
    }

    /// A different name for each gate, which no event has. Those that lack one are `top`, and then
    /// `G1`, `G2` and so on from the top down.
    pub fn distinct_gate_names(&self) -> Vec<String> {
        let mut taken: HashSet<_> = match &self.names {
            Some(names) => names.iter().cloned().collect(),
            None => self.tree.events().iter().map(Var::to_string).collect(),
        };
        let mut names = self.gate_names.clone().unwrap_or_default();
        names.resize(self.tree.gates().len(), String::new());
        if names[self.tree.top()].is_empty() {
            names[self.tree.top()] = "top".into();
        }
        names.iter_mut().filter(|name| !taken.insert((*name).clone())).for_each(String::clear);
        let mut fresh =
            (1..).map(|number| format!("G{number}")).filter(|name| !taken.contains(name));
        for gate in
            self.tree.depth_first().into_iter().filter_map(Input::as_gate).chain(0..names.len())
        {
            if names[gate].is_empty() {
                names[gate] = fresh.next().expect("there is no end of numbers");
            }
        }
        names
    }

    /// Turns each failure rate λ into the probability 1 − exp(−λt) of a failure within `time` t.
    pub fn set_mission_time(&mut self, time: f64) {
        let rates = std::mem::take(&mut self.failure_rates).into_iter();
        self.probabilities.extend(rates.map(|(var, rate)| (var, -(-rate * time).exp_m1())));
    }
}

impl Condition {
    /// The condition that this is or negates, and whether it negates it. They differ only on missing cells.
    fn as_event(&self) -> (Self, bool) {
        let test = match &self.test {
            Test::Flag(false) => Test::Flag(true),
            Test::IsNot(value) => Test::Is(value.clone()),
            &Test::Below(high) => Test::AtLeast(high),
            Test::Present => Test::Missing,
            _ => return (self.clone(), false),
        };
        (Self::new(self.column, test), true)
    }
}

impl Model {
    /// A tree over 0/1 columns, as a model with the labels 0 and 1 and no evidence. One whose gates have
    /// no names becomes rules, if it is a formula.
    ///
    /// # Panics
    /// If there is not one name for each variable.
    pub fn from_tree(named: &NamedTree) -> Self {
        let flag = |Literal { var, negated }| Condition::new(var.index(), Test::Flag(!negated));
        let formula = named.gate_names.is_none().then(|| named.tree.as_formula()).flatten();
        let gates = formula.is_none().then(|| {
            let (literals, tree) = named.tree.over_own_literals();
            Gates {
                tree,
                conditions: literals.into_iter().map(flag).collect(),
                names: named.distinct_gate_names(),
                support: Vec::new(),
                evidence: Evidence::default(),
                rate: Evidence::default().as_rate(),
            }
        });
        let formula = formula.unwrap_or_else(|| {
            SignedDnf::new(named.tree.vars(), Vec::new()).expect("a tree has no more variables")
        });
        let event_probabilities =
            named.probabilities.iter().map(|(&var, &chance)| (flag(var.into()), chance)).collect();
        Self { gates, event_probabilities, ..Self::from_formula(&formula, named.names.clone()) }
    }

    /// Whether only flags decide the label, so that the events of the [tree](Self::to_tree) are the columns.
    pub fn is_over_flags(&self) -> bool {
        self.deciding_conditions().all(|condition| matches!(condition.test, Test::Flag(_)))
    }

    /// The fault tree that gives the labels. Its events are the columns if they [are flags](Self::is_over_flags),
    /// and else conditions such as `age >= 37`, of which `age < 37` is the negation.
    pub fn to_tree(&self) -> NamedTree {
        let (tree, events) = self.over_events();
        let name = |event: &Condition| match event.test {
            Test::Flag(_) if !event.or_missing => self.columns[event.column].name.clone(),
            _ => self.describe_condition(event),
        };
        let known = self.event_probabilities.iter();
        let mut named = NamedTree {
            probabilities: known
                .filter_map(|(event, chance)| Some((events.find(event)?, *chance)))
                .collect(),
            ..NamedTree::new(
                tree,
                (self.is_named || !self.is_over_flags())
                    .then(|| events.list.iter().map(name).collect()),
            )
        };
        let by_column =
            named.tree.events().into_iter().sorted_by_key(|var| events.list[var.index()].column);
        named.linked = by_column
            .tuple_windows::<(_, _)>()
            .map(<[Var; 2]>::from)
            .find(|[a, b]| events.list[a.index()].column == events.list[b.index()].column);
        named.gate_names = self.gates.as_ref().map(|gates| gates.names.clone());
        named
    }

    /// Remembers how often each event of the [tree](Self::to_tree) occurs in `table`.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn measure_events(&mut self, table: &Table) -> Result<(), Error> {
        let events = self.used_events().1;
        let (placed, total) = (self.placed(&events, table)?, table.total().max(1) as f64);
        let share = |event| Ok(table.packed.total_in(&table.cover(event)?) as f64 / total);
        let shares: Vec<Result<_, Error>> = placed.par_iter().map(share).collect();
        self.event_probabilities = zip(events, shares)
            .map(|(event, share)| Ok((event, share?)))
            .collect::<Result<_, Error>>()?;
        Ok(())
    }

    /// Remembers these probabilities of the variables of the [tree](Self::to_tree), and no others.
    ///
    /// # Panics
    /// If the tree lacks one of the variables.
    pub fn set_event_probabilities(&mut self, probabilities: &BTreeMap<Var, f64>) {
        let events = self.over_events().1.list;
        self.event_probabilities = probabilities
            .iter()
            .map(|(var, &chance)| (events[var.index()].clone(), chance))
            .collect();
    }

    /// The variables that the gates of the [tree](Self::to_tree) read, and their values in `table`.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn events_in(&self, table: &Table) -> Result<(Vec<Var>, mdnf_core::Columns), Error> {
        let (vars, events) = self.used_events();
        Ok((vars, self.covers(&events, table)?))
    }

    fn used_events(&self) -> (Vec<Var>, Vec<Condition>) {
        let (tree, events) = self.over_events();
        tree.events().into_iter().map(|var| (var, events.list[var.index()].clone())).unzip()
    }

    fn over_events(&self) -> (Tree, Distinct) {
        let mut events = Distinct::default();
        let is_over_flags = self.is_over_flags();
        for column in (0..self.columns.len()).filter(|_| is_over_flags) {
            events.insert(&Condition::new(column, Test::Flag(true)));
        }
        let mut literal = |condition: &Condition| {
            let (event, negated) = condition.as_event();
            Literal {
                var: events
                    .insert(&Condition { or_missing: event.or_missing && !is_over_flags, ..event }),
                negated,
            }
        };
        let tree = match &self.gates {
            Some(gates) => {
                let literals = Vec::from_iter(gates.conditions.iter().map(literal));
                gates
                    .tree
                    .renamed(events.list.len(), |at| literals[at.var.index()])
                    .expect("each has an event")
            }
            None => {
                let terms = self.rules.iter().map(|rule| {
                    rule.conditions.iter().map(|at| literal(at).code()).collect::<Term>()
                });
                let terms = terms.collect();
                Tree::from(&SignedDnf::new(events.list.len(), terms).expect("each has an event"))
            }
        };
        (tree, events)
    }
}
