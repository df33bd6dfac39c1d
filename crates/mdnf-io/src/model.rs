//! `model.json`. Its types are spelled out here, so that no change elsewhere can alter the format.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::num::NonZeroUsize;

use mdnf_table::{
    Classes, Condition, Evidence, Form, Gates, Heading, Kind, Model, Rule, Spelling, Support, Test,
    Value,
};
use mdnf_tree::{Gate, Input, Tree, Var};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::text::{printable, printable_json};
use crate::{Error, ErrorKind};

const FORMAT: &str = "mdnf-model";
/// The version of `model.json` that is written, and the newest that is read.
pub const MODEL_VERSION: u64 = 2;

pub(crate) fn read_json(text: &[u8]) -> Result<Model, Error> {
    let damaged = |error: serde_json::Error| ErrorKind::DamagedModel(printable(&error.to_string()));
    let Stamp { format, version } = serde_json::from_slice(text).map_err(damaged)?;
    if format != FORMAT {
        return Err(ErrorKind::NotAModel.into());
    }
    match version.as_u64() {
        Some(1..=MODEL_VERSION) => {}
        Some(newer) if newer > MODEL_VERSION => return Err(ErrorKind::NewerModel(newer).into()),
        _ => return Err(ErrorKind::DamagedModel(format!("its version is {version}")).into()),
    }
    let file: ModelFile = serde_json::from_slice(text).map_err(damaged)?;
    Ok(file.into_model().map_err(ErrorKind::DamagedModel)?)
}

/// Writes `model` as JSON, which [`read_model`](crate::read_model) turns back into the same model.
///
/// # Errors
/// If `out` does.
pub fn write_model(mut out: impl Write, model: &Model) -> io::Result<()> {
    writeln!(out, "{}", printable_json(&serde_json::to_string_pretty(&ModelFile::of(model))?))
}

/// What every version has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stamp {
    format: serde_json::Value,
    version: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelFile {
    format: String,
    version: u64,
    target: String,
    target_position: Option<NonZeroUsize>,
    positive: String,
    other_labels: Vec<String>,
    rules: Vec<RuleEntry>,
    /// Like `baseline` and the rules' rates, it is new in version 2.
    other_rules: Option<Vec<RuleEntry>>,
    baseline: Option<f64>,
    otherwise: Counts,
    match_by_name: bool,
    columns: Vec<String>,
    spellings: BTreeMap<String, Spelling>,
    /// New in version 2.
    #[serde(default)]
    types: BTreeMap<String, TypeEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tree: Option<TreeEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    events: Vec<EventEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TreeEntry {
    conditions: Vec<ConditionEntry>,
    gates: Vec<GateEntry>,
    rate: f64,
    examples: Counts,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct GateEntry {
    name: String,
    at_least: usize,
    inputs: Vec<InputEntry>,
}

/// It has the position of either a condition or a gate.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct InputEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    weak: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EventEntry {
    condition: ConditionEntry,
    probability: f64,
}

#[derive(Serialize, Deserialize)]
struct TypeEntry(#[serde(with = "FormEntry")] Form);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Form", deny_unknown_fields)]
struct FormEntry {
    #[serde(rename = "type", serialize_with = "write_kind", deserialize_with = "read_kind")]
    kind: Kind,
    #[serde(default, skip_serializing_if = "is_default")]
    missing: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default", rename = "open")]
    is_open: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    words: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    marks: String,
    #[serde(default, skip_serializing_if = "is_default", rename = "decimal_comma")]
    has_decimal_comma: bool,
    #[serde(default, skip_serializing_if = "is_default", rename = "zoned")]
    is_zoned: bool,
    #[serde(default, skip_serializing_if = "is_default", rename = "padded")]
    is_padded: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    source_name: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn write_kind<S: Serializer>(kind: &Kind, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(kind.name())
}

fn read_kind<'de, D: Deserializer<'de>>(source: D) -> Result<Kind, D::Error> {
    String::deserialize(source)?.parse().map_err(serde::de::Error::custom)
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    conditions: Vec<ConditionEntry>,
    rate: Option<f64>,
    #[serde(default)]
    weak: bool,
    #[serde(with = "EvidenceEntry")]
    examples: Evidence,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Evidence", deny_unknown_fields)]
struct EvidenceEntry {
    positives: u64,
    unique: u64,
    negatives: u64,
}

#[derive(Serialize, Deserialize)]
struct Counts(#[serde(with = "EvidenceEntry")] Evidence);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ConditionEntry {
    column: String,
    #[serde(with = "TestEntry")]
    test: Test,
    or_missing: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Test", rename_all = "snake_case")]
enum TestEntry {
    Flag(bool),
    Is(#[serde(with = "ValueEntry")] Value),
    IsNot(#[serde(with = "ValueEntry")] Value),
    AtLeast(f64),
    Below(f64),
    Between(f64, f64),
    Missing,
    Present,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Value", untagged, expecting = "expected a string or a number")]
enum ValueEntry {
    Word(String),
    Number(f64),
}

impl ModelFile {
    fn of(model: &Model) -> Self {
        let condition = |condition: &Condition| ConditionEntry {
            column: model.columns[condition.column].name.clone(),
            test: condition.test.clone(),
            or_missing: condition.or_missing,
        };
        let rule = |rule: &Rule| RuleEntry {
            conditions: rule.conditions.iter().map(condition).collect(),
            rate: Some(rule.rate),
            weak: rule.is_weak,
            examples: rule.evidence,
        };
        let spelling = |column: &Heading| Some((column.name.clone(), column.spelling.clone()?));
        let form = |column: &Heading| Some((column.name.clone(), TypeEntry(*column.form.clone()?)));
        let Classes { target, positive, others } = model.classes.clone();
        Self {
            format: FORMAT.into(),
            version: MODEL_VERSION,
            target,
            target_position: model.target_position.map(|at| NonZeroUsize::MIN.saturating_add(at)),
            positive,
            other_labels: others,
            rules: model.rules.iter().map(rule).collect(),
            other_rules: Some(model.other_rules.iter().map(rule).collect()),
            baseline: Some(model.baseline),
            otherwise: Counts(model.otherwise),
            match_by_name: model.is_named,
            columns: model.columns.iter().map(|column| column.name.clone()).collect(),
            spellings: model.columns.iter().filter_map(spelling).collect(),
            types: model.columns.iter().filter_map(form).collect(),
            tree: model.gates.as_ref().map(|gates| TreeEntry::of(gates, condition)),
            events: model
                .event_probabilities
                .iter()
                .map(|(event, chance)| EventEntry {
                    condition: condition(event),
                    probability: *chance,
                })
                .collect(),
        }
    }

    fn into_model(mut self) -> Result<Model, String> {
        let positions: HashMap<_, _> = self.columns.iter().zip(0..).collect();
        if positions.len() < self.columns.len() {
            return Err("it lists a column twice".into());
        }
        if self.other_labels.contains(&self.positive) {
            return Err("its positive label is also among the others".into());
        }
        let condition = |ConditionEntry { column, test, or_missing }| match positions.get(&column) {
            Some(&column) => Ok(Condition { column, test, or_missing }),
            None => Err(format!("a rule uses {column:?}, which is not among its columns")),
        };
        let rule = |RuleEntry { conditions, rate, weak, examples }| {
            let conditions = conditions.into_iter().map(condition).collect::<Result<_, _>>()?;
            let rule = Rule::new(conditions, examples);
            Ok(Rule { rate: rate.unwrap_or(rule.rate), is_weak: weak, ..rule })
        };
        let [rules, other_rules] = [self.rules, self.other_rules.unwrap_or_default()]
            .map(|entries| entries.into_iter().map(rule).collect::<Result<Vec<_>, String>>());
        let (rules, other_rules) = (rules?, other_rules?);
        let baseline = self.baseline.unwrap_or(self.otherwise.0.as_baseline());
        if let Some(rule) = rules.iter().find(|rule| rule.rate <= 0.5 || rule.rate > 1.0) {
            return Err(format!(
                "a rule has the rate {}, expected above 0.5 and at most 1",
                rule.rate
            ));
        }
        if let Some(rule) = other_rules.iter().find(|rule| !(0.0..=1.0).contains(&rule.rate)) {
            return Err(format!("a rule has the rate {}, expected 0 to 1", rule.rate));
        }
        let highest = self.tree.as_ref().map_or(0.5, |tree| tree.rate.max(0.5));
        if !(0.0..=highest).contains(&baseline) {
            return Err(format!("its baseline is {baseline}, expected 0 to {highest}"));
        }
        let gates = self.tree.map(|tree| tree.into_gates(condition)).transpose()?;
        if gates.is_some() && rules.len() + other_rules.len() > 0 {
            return Err("it has both rules and a tree".into());
        }
        let event = |entry: EventEntry| match entry.probability {
            chance @ 0.0..=1.0 => Ok((condition(entry.condition)?, chance)),
            other => Err(format!("an event has the probability {other}, expected 0 to 1")),
        };
        let event_probabilities = self.events.into_iter().map(event).collect::<Result<_, _>>()?;
        let heading = |name| Heading {
            spelling: self.spellings.remove(&name),
            form: self.types.remove(&name).map(|entry| entry.0.into()),
            name,
        };
        Ok(Model {
            columns: self.columns.into_iter().map(heading).collect(),
            is_named: self.match_by_name,
            classes: Classes {
                target: self.target,
                positive: self.positive,
                others: self.other_labels,
            },
            target_position: self.target_position.map(|position| position.get() - 1),
            rules,
            other_rules,
            baseline,
            otherwise: self.otherwise.0,
            gates,
            event_probabilities,
        })
    }
}

impl TreeEntry {
    fn of(gates: &Gates, condition: impl Fn(&Condition) -> ConditionEntry) -> Self {
        let mut support = gates.support.iter();
        let mut input = |input: &Input| {
            let support = support.next();
            InputEntry {
                condition: input.as_literal().map(|literal| literal.var.index() as u32),
                gate: input.as_gate(),
                rows: support.map(|support| support.rows),
                weak: support.is_some_and(|support| support.is_weak),
            }
        };
        let gate = |(gate, name): (&Gate, &String)| GateEntry {
            name: name.clone(),
            at_least: gate.threshold,
            inputs: gate.inputs.iter().map(&mut input).collect(),
        };
        Self {
            conditions: gates.conditions.iter().map(condition).collect(),
            gates: gates.tree.gates().iter().zip(&gates.names).map(gate).collect(),
            rate: gates.rate,
            examples: Counts(gates.evidence),
        }
    }

    fn into_gates(
        self,
        condition: impl Fn(ConditionEntry) -> Result<Condition, String>,
    ) -> Result<Gates, String> {
        if !(0.0..=1.0).contains(&self.rate) {
            return Err(format!("its tree has the rate {}, expected 0 to 1", self.rate));
        }
        let input = |entry: &InputEntry| match (entry.condition, entry.gate) {
            (Some(place), None) => Ok(Var::new(place as usize).into()),
            (None, Some(place)) => Ok(Input::Gate(place)),
            _ => Err("an input of a gate needs either a condition or a gate"),
        };
        let gate = |entry: &GateEntry| {
            Ok(Gate {
                threshold: entry.at_least,
                inputs: entry.inputs.iter().map(input).collect::<Result<_, _>>()?,
            })
        };
        let gates = self.gates.iter().map(gate).collect::<Result<_, String>>()?;
        let support = self
            .gates
            .iter()
            .flat_map(|gate| &gate.inputs)
            .map(|entry| Some(Support { rows: entry.rows?, is_weak: entry.weak }));
        Ok(Gates {
            tree: Tree::new(self.conditions.len(), gates).map_err(|error| error.to_string())?,
            conditions: self.conditions.into_iter().map(condition).collect::<Result<_, _>>()?,
            support: support.collect::<Option<_>>().unwrap_or_default(),
            names: self.gates.into_iter().map(|gate| gate.name).collect(),
            evidence: self.examples.0,
            rate: self.rate,
        })
    }
}
