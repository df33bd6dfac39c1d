//! Writes fault trees in Open-PSA and Galileo form.

use std::collections::HashSet;
use std::io::{self, Write};

use itertools::Itertools;
use mdnf_table::NamedTree;
use mdnf_tree::{Builder, Gate, Input, Tree, Var};

use super::escape::escape;
use super::galileo::UNKNOWN;

/// A tree as both formats want it: no constant below the top, no unused gate, and no input twice in a gate.
struct Prepared {
    tree: Tree,
    /// Escaped.
    events: Vec<String>,
    gates: Vec<String>,
}

impl Prepared {
    fn new(named: &NamedTree) -> Self {
        let mut builder = Builder::new(named.tree.vars());
        let built = builder.include_gates(&named.tree);
        let (simple, origins) = builder
            .finish_with_origins(built[named.tree.top()])
            .expect("the variables are the tree's");
        let old_names = named.distinct_gate_names();
        let name_of: std::collections::HashMap<_, _> = built.iter().zip(&old_names).rev().collect();
        let (mut gates, mut names, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (gate, origin) in simple.gates().iter().zip(origins) {
            let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
            for &input in &gate.inputs {
                let input = input.as_gate().map_or(input, |other| Input::Gate(places[other]));
                inputs.push(if seen.insert(input) { input } else { Input::Gate(gates.len()) });
                if inputs.last() != Some(&input) {
                    gates.push(Gate { threshold: 1, inputs: vec![input] });
                    names.push(String::new());
                }
            }
            places.push(gates.len());
            gates.push(Gate { inputs, ..*gate });
            names.push(name_of[&origin].clone());
        }
        names[gates.len() - 1].clone_from(&old_names[named.tree.top()]);
        let tree = Tree::new(simple.vars(), gates).expect("the gates keep their order");
        let events = Vec::from_iter(Var::all(tree.vars()).map(|var| named.name(var)));
        let named =
            NamedTree { gate_names: Some(names), ..NamedTree::new(tree, Some(events.clone())) };
        let [events, gates] = [events, named.distinct_gate_names()]
            .map(|names| names.iter().map(|name| escape(name)).collect());
        Self { tree: named.tree, events, gates }
    }

    fn top_down(&self) -> impl Iterator<Item = (&String, &Gate)> {
        self.tree
            .depth_first()
            .into_iter()
            .filter_map(Input::as_gate)
            .map(|place| (&self.gates[place], &self.tree.gates()[place]))
    }
}

/// Writes `named` in the Open-PSA Model Exchange Format, with the probabilities of its events.
///
/// # Errors
/// If `out` does.
pub fn write_open_psa(mut out: impl Write, named: &NamedTree) -> io::Result<()> {
    let prepared = Prepared::new(named);
    let Prepared { tree, events, gates } = &prepared;
    writeln!(
        out,
        "<?xml version=\"1.0\"?>\n<opsa-mef>\n  <define-fault-tree name=\"{}\">",
        gates[tree.top()]
    )?;
    for (name, gate) in prepared.top_down() {
        writeln!(out, "    <define-gate name=\"{name}\">")?;
        let mut inputs = gate.inputs.iter().map(|&input| match input {
            Input::Gate(other) => format!("<gate name=\"{}\"/>", gates[other]),
            Input::Literal(literal) if literal.negated => {
                format!("<not><basic-event name=\"{}\"/></not>", events[literal.var.index()])
            }
            Input::Literal(literal) => {
                format!("<basic-event name=\"{}\"/>", events[literal.var.index()])
            }
        });
        let (kind, attribute) = match gate.threshold {
            1 => ("or", String::new()),
            _ if gate.is_and() => ("and", String::new()),
            least => ("atleast", format!(" min=\"{least}\"")),
        };
        match gate.inputs.len() {
            0 => writeln!(out, "      <constant value=\"{}\"/>", gate.threshold == 0),
            1 => writeln!(out, "      {}", inputs.join("")),
            _ => writeln!(
                out,
                "      <{kind}{attribute}>\n        {}\n      </{kind}>",
                inputs.format("\n        ")
            ),
        }?;
        writeln!(out, "    </define-gate>")?;
    }
    writeln!(out, "  </define-fault-tree>\n  <model-data>")?;
    for (name, var) in events.iter().zip(Var::all(tree.vars())) {
        let value = match (named.probabilities.get(&var), named.failure_rates.get(&var)) {
            (Some(chance), _) => format!("<float value=\"{chance:?}\"/>"),
            (_, Some(rate)) => format!(
                "<exponential><float value=\"{rate:?}\"/><system-mission-time/></exponential>"
            ),
            _ => String::new(),
        };
        writeln!(out, "    <define-basic-event name=\"{name}\">{value}</define-basic-event>")?;
    }
    writeln!(out, "  </model-data>\n</opsa-mef>")
}

/// Writes `named` in the Galileo format, with the probabilities of its events. One that has none gets
/// `prob=0` and a comment, by which it is read back as unknown.
///
/// # Errors
/// If `out` does, or the tree negates an event or is constant, which the format cannot say.
pub fn write_galileo(mut out: impl Write, named: &NamedTree) -> io::Result<()> {
    let prepared = Prepared::new(named);
    let Prepared { tree, events, gates } = &prepared;
    if let Some(literal) = tree.literals().into_iter().find(|literal| literal.negated) {
        let name = named.name(literal.var);
        return Err(io::Error::other(format!(
            "the tree negates {name:?}, and Galileo has no NOT; save it as .xml"
        )));
    }
    if tree.as_constant().is_some() {
        return Err(io::Error::other(
            "the tree is constant, which Galileo cannot say; save it as .xml",
        ));
    }
    writeln!(out, "toplevel \"{}\";", gates[tree.top()])?;
    for (name, gate) in prepared.top_down() {
        let kind = match gate.threshold {
            1 => "or".into(),
            _ if gate.is_and() => "and".into(),
            least => format!("{least}of{}", gate.inputs.len()),
        };
        let inputs = gate.inputs.iter().map(|&input| match input {
            Input::Gate(other) => &gates[other],
            Input::Literal(literal) => &events[literal.var.index()],
        });
        writeln!(out, "\"{name}\" {kind} \"{}\";", inputs.format("\" \""))?;
    }
    for (name, var) in events.iter().zip(Var::all(tree.vars())) {
        match (named.probabilities.get(&var), named.failure_rates.get(&var)) {
            (Some(chance), _) => writeln!(out, "\"{name}\" prob={chance:?} dorm=0;"),
            (_, Some(rate)) => writeln!(out, "\"{name}\" lambda={rate:?} dorm=0;"),
            _ => writeln!(out, "\"{name}\" prob=0 {UNKNOWN} dorm=0;"),
        }?;
    }
    Ok(())
}
