//! Reads the fault trees of the Open-PSA Model Exchange Format.

use itertools::Itertools;
use mdnf_table::NamedTree;
use roxmltree::{Document, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Definition, Definitions, Formula, Id, Likelihood};
use crate::error::excerpt;
use crate::text::printable;
use crate::{Error, ErrorKind};

/// The deepest that elements may be nested, and parameters refer to each other.
const DEPTH_LIMIT: usize = 200;

pub(crate) fn read_open_psa(text: &str) -> Result<NamedTree, Error> {
    let start = text.len() - text.trim_start().len();
    // A document type is refused, so there are no entities, and nothing here opens a file.
    let document = Document::parse(&text[start..]).map_err(|error| match error {
        roxmltree::Error::DtdDetected => {
            ErrorKind::Unsupported("<!DOCTYPE>, which could declare entities".into())
        }
        other => ErrorKind::DamagedXml(printable(&other.to_string())),
    })?;
    let root = document.root_element();
    if tag(root) != "opsa-mef" {
        return Err(ErrorKind::NotOpenPsa(excerpt(tag(root))).into());
    }
    let definitions = || root.descendants().filter(|node| tag(*node).starts_with("define-"));
    let mut reader = Reader {
        definitions: Definitions::default(),
        parameters: FxHashMap::default(),
        defined: definitions().filter_map(|node| node.attribute("name")).collect(),
        breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        start,
    };
    for node in definitions().filter(|node| tag(*node) == "define-parameter") {
        let name = node.attribute("name").unwrap_or_default();
        if reader.parameters.insert(name, node).is_some() {
            return Err(ErrorKind::DefinedTwice(excerpt(name)).at(reader.line(node)));
        }
    }
    reader.read_definitions(root, 0)?;
    reader.definitions.into_tree(None)
}

struct Reader<'a> {
    definitions: Definitions,
    parameters: FxHashMap<&'a str, Node<'a, 'a>>,
    defined: FxHashSet<&'a str>,
    /// Where each line ends, and where the document starts.
    breaks: Vec<usize>,
    start: usize,
}

fn tag<'a>(node: Node<'a, 'a>) -> &'a str {
    node.tag_name().name()
}

/// The child elements, but for those that only describe.
fn parts<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children()
        .filter(|child| child.is_element() && !matches!(tag(*child), "label" | "attributes"))
}

impl<'a> Reader<'a> {
    fn line(&self, node: Node) -> u64 {
        1 + self.breaks.partition_point(|&at| at < self.start + node.range().start) as u64
    }

    fn unsupported(&self, node: Node) -> Error {
        ErrorKind::Unsupported(format!("<{}>", excerpt(node.tag_name().name()))).at(self.line(node))
    }

    fn malformed(&self, node: Node, expected: &'static str) -> Error {
        ErrorKind::BadTreePart { found: format!("<{}>", excerpt(node.tag_name().name())), expected }
            .at(self.line(node))
    }

    fn check_depth(&self, node: Node, depth: usize) -> Result<(), Error> {
        let error = || {
            ErrorKind::Unsupported(format!("nesting deeper than {DEPTH_LIMIT}")).at(self.line(node))
        };
        if depth < DEPTH_LIMIT { Ok(()) } else { Err(error()) }
    }

    fn attribute<T: std::str::FromStr>(
        &self,
        node: Node,
        name: &str,
        expected: &'static str,
    ) -> Result<T, Error> {
        node.attribute(name)
            .and_then(|text| text.trim().parse().ok())
            .ok_or_else(|| self.malformed(node, expected))
    }

    fn name(&self, node: Node) -> Result<String, Error> {
        let name: String = self.attribute(node, "name", "it to have a name")?;
        if name.contains('.') && !self.defined.contains(name.as_str()) {
            let path =
                format!("the path {:?}; refer to it by a name that is unique", excerpt(name));
            return Err(ErrorKind::Unsupported(path).at(self.line(node)));
        }
        Ok(name)
    }

    fn only_part(&self, node: Node<'a, 'a>) -> Result<Option<Node<'a, 'a>>, Error> {
        parts(node).at_most_one().map_err(|_| self.malformed(node, "it to hold one element"))
    }

    fn read_definitions(&mut self, container: Node<'a, 'a>, depth: usize) -> Result<(), Error> {
        self.check_depth(container, depth)?;
        for node in parts(container) {
            let definition = match tag(node) {
                "define-fault-tree" | "define-component" | "model-data" => {
                    self.read_definitions(node, depth + 1)?;
                    continue;
                }
                "define-parameter" => continue,
                "define-gate" => {
                    let body = self
                        .only_part(node)?
                        .ok_or_else(|| self.malformed(node, "it to hold a formula"))?;
                    Definition::Gate(self.formula(body, depth)?)
                }
                "define-house-event" => Definition::House(match self.only_part(node)? {
                    Some(body) => self.formula(body, depth)?,
                    None => self.at_least(1, Vec::new()),
                }),
                "define-basic-event" => Definition::Event(
                    self.only_part(node)?
                        .map_or(Ok(Likelihood::Unknown), |body| self.likelihood(body))?,
                ),
                _ => return Err(self.unsupported(node)),
            };
            let (name, line) = (self.name(node)?, self.line(node));
            self.definitions.define(&name, definition).map_err(|kind| kind.at(line))?;
        }
        Ok(())
    }

    fn formula(&mut self, node: Node<'a, 'a>, depth: usize) -> Result<Id, Error> {
        self.check_depth(node, depth)?;
        let operands: Vec<_> =
            parts(node).map(|part| self.formula(part, depth + 1)).try_collect()?;
        let all = operands.len();
        let count = |name| {
            let expected = "it to have a whole number, up to that of its inputs, as min or max";
            self.attribute(node, name, expected).and_then(|count| {
                if count <= all { Ok(count) } else { Err(self.malformed(node, expected)) }
            })
        };
        Ok(match (tag(node), &operands[..]) {
            (kind @ ("event" | "gate" | "basic-event" | "house-event"), []) => {
                let kind = ["gate", "house-event"]
                    .into_iter()
                    .find(|&known| known == node.attribute("type").unwrap_or(kind));
                let (name, line) = (self.name(node)?, self.line(node));
                self.definitions.add(Formula::Reference { name, kind, line })
            }
            ("constant", []) => {
                let value: bool =
                    self.attribute(node, "value", "it to have the value true or false")?;
                self.at_least(usize::from(!value), operands)
            }
            ("and", [_, ..]) => self.at_least(all, operands),
            ("or", [_, ..]) => self.at_least(1, operands),
            ("atleast", [_, ..]) => self.at_least(count("min")?, operands),
            ("not", &[operand]) => self.not(operand),
            ("nand", [_, ..]) => self.fewer_than(all, operands),
            ("nor", [_, ..]) => self.fewer_than(1, operands),
            ("xor", &[first, ref others @ ..]) => {
                others.iter().fold(first, |odd, &next| self.between(1, 1, vec![odd, next]))
            }
            ("iff", [_, _]) => {
                let differ = self.between(1, 1, operands);
                self.not(differ)
            }
            ("imply", &[premise, conclusion]) => {
                let denial = self.not(premise);
                self.at_least(1, vec![denial, conclusion])
            }
            ("cardinality", [_, ..]) => self.between(count("min")?, count("max")?, operands),
            (
                "and" | "or" | "atleast" | "not" | "nand" | "nor" | "xor" | "iff" | "imply"
                | "cardinality",
                _,
            ) => {
                return Err(self.malformed(node, "it to have another number of inputs"));
            }
            _ => return Err(self.unsupported(node)),
        })
    }

    fn at_least(&mut self, least: usize, operands: Vec<Id>) -> Id {
        self.definitions.add(Formula::AtLeast(least, operands))
    }

    fn not(&mut self, operand: Id) -> Id {
        self.definitions.add(Formula::Not(operand))
    }

    fn fewer_than(&mut self, limit: usize, operands: Vec<Id>) -> Id {
        let reached = self.at_least(limit, operands);
        self.not(reached)
    }

    fn between(&mut self, least: usize, most: usize, operands: Vec<Id>) -> Id {
        let bounds =
            vec![self.at_least(least, operands.clone()), self.fewer_than(most + 1, operands)];
        self.at_least(2, bounds)
    }

    fn likelihood(&self, node: Node<'a, 'a>) -> Result<Likelihood, Error> {
        let node = self.resolved(node)?;
        if tag(node) != "exponential" {
            return self.number(node).map(Likelihood::Probability);
        }
        let [rate, time] = parts(node)
            .collect_array()
            .ok_or_else(|| self.malformed(node, "it to hold a rate and a time"))?;
        Ok(match tag(self.resolved(time)?) {
            "system-mission-time" | "mission-time" => Likelihood::Rate(self.number(rate)?),
            _ => Likelihood::Probability(-(-self.number(rate)? * self.number(time)?).exp_m1()),
        })
    }

    fn number(&self, node: Node<'a, 'a>) -> Result<f64, Error> {
        let node = self.resolved(node)?;
        match tag(node) {
            "float" | "int" => self.attribute(node, "value", "it to have a number as its value"),
            _ => Err(self.unsupported(node)),
        }
    }

    /// What a parameter stands for, or else the node itself.
    fn resolved(&self, mut node: Node<'a, 'a>) -> Result<Node<'a, 'a>, Error> {
        for depth in 0.. {
            if tag(node) != "parameter" {
                break;
            }
            self.check_depth(node, depth)?;
            let name = self.name(node)?;
            let undefined = || {
                ErrorKind::Undefined { kind: "parameter", name: excerpt(&name) }.at(self.line(node))
            };
            node = self
                .only_part(*self.parameters.get(name.as_str()).ok_or_else(undefined)?)?
                .ok_or_else(undefined)?;
        }
        Ok(node)
    }
}
