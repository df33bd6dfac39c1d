//! Where the parts of a drawing go, in pixels.
//!
//! A gate stands over a column of its events and then its gates, side by side. A gate that is shared, or
//! that would make a part too wide or deep, is a transfer to a part of its own. Parts fill rows.

use std::collections::VecDeque;

use mdnf_table::NamedTree;
use mdnf_tree::Input;
use unicode_width::UnicodeWidthChar;

use crate::{figure, printable};

/// Of a monospace font of 12 pixels, with a little to spare.
pub(super) const LETTER: f64 = 7.4;
pub(super) const LINE: f64 = 14.0;
/// The height of a gate's symbol, with the line down to it.
pub(super) const SYMBOL: f64 = 42.0;
/// From the line that joins a column of leaves to their labels.
pub(super) const LEAF_INDENT: f64 = 36.0;
/// From a gate's symbol down to its inputs.
pub(super) const DROP: f64 = 26.0;
const GAP: f64 = 16.0;
const LINE_LETTERS: usize = 24;
const PAGE_WIDTH: f64 = 1200.0;
const PART_LEVELS: usize = 6;
const COLUMN_LEAVES: usize = 12;

/// Lines of text.
pub(super) struct Label {
    pub(super) lines: Vec<String>,
    pub(super) width: f64,
}

impl Label {
    fn new(text: &str) -> Self {
        let (mut lines, mut letters, mut widest) = (vec![String::new()], 0, 0);
        let width =
            |text: &str| text.chars().map(|letter| letter.width().unwrap_or(0)).sum::<usize>();
        for word in printable(text).split_inclusive([' ', '_', '-']) {
            for (at, letter) in word.char_indices() {
                let needed = width(if at == 0 { word } else { &word[at..at + letter.len_utf8()] });
                if letters > 0 && letters + needed > LINE_LETTERS {
                    lines.push(String::new());
                    letters = 0;
                }
                lines.last_mut().expect("there is a line").push(letter);
                letters += letter.width().unwrap_or(0);
                widest = widest.max(letters);
            }
        }
        Self { lines, width: LETTER * widest as f64 }
    }

    pub(super) fn height(&self) -> f64 {
        LINE * self.lines.len() as f64
    }
}

/// An event or a transfer.
pub(super) struct Leaf {
    pub(super) input: Input,
    pub(super) label: Label,
    pub(super) probability: Option<String>,
}

impl Leaf {
    pub(super) fn height(&self) -> f64 {
        (self.label.height() + if self.probability.is_some() { LINE } else { 0.0 }).max(20.0) + 6.0
    }

    fn width(&self) -> f64 {
        LEAF_INDENT
            + self.label.width.max(LETTER * self.probability.as_ref().map_or(0, String::len) as f64)
    }
}

/// A gate and what is drawn under it.
pub(super) struct Branch {
    pub(super) gate: usize,
    pub(super) label: Label,
    /// Each with its distance from the left edge.
    pub(super) columns: Vec<(f64, Vec<Leaf>)>,
    pub(super) branches: Vec<(f64, Branch)>,
    /// Where the gate is, from the left edge.
    pub(super) axis: f64,
    width: f64,
    height: f64,
    levels: usize,
}

impl Branch {
    fn new(gate: usize, label: Label, mut leaves: Vec<Leaf>, branches: Vec<Self>) -> Self {
        let (mut columns, mut width, mut height) = (Vec::new(), 0.0, 0.0);
        let length = leaves.len().div_ceil(leaves.len().div_ceil(COLUMN_LEAVES).clamp(1, 6));
        while !leaves.is_empty() {
            let column = Vec::from_iter(leaves.drain(..length.min(leaves.len())));
            let left = width;
            width += column.iter().map(Leaf::width).fold(0.0, f64::max) + GAP;
            height = f64::max(height, column.iter().map(Leaf::height).sum());
            columns.push((left, column));
        }
        let levels = 1 + branches.iter().map(|branch| branch.levels).max().unwrap_or(0);
        let place = |branch: Self| {
            let left = width;
            (width, height) = (width + branch.width + GAP, height.max(branch.height));
            (left, branch)
        };
        let branches = branches.into_iter().map(place).collect();
        let mut branch = Self { gate, label, columns, branches, axis: 0.0, width, height, levels };
        let (first, last) = branch.span();
        // There is room beside the box for the sign of a transfer.
        let half = branch.box_size().0 / 2.0 + 14.0;
        let shift = (half - first.midpoint(last)).max(0.0);
        let lefts = branch
            .columns
            .iter_mut()
            .map(|column| &mut column.0)
            .chain(branch.branches.iter_mut().map(|child| &mut child.0));
        lefts.for_each(|left| *left += shift);
        branch.axis = first.midpoint(last) + shift;
        branch.width = (width - GAP + shift).max(branch.axis + half);
        branch.height += branch.box_size().1 + SYMBOL + DROP;
        branch
    }

    pub(super) fn box_size(&self) -> (f64, f64) {
        (self.label.width.max(28.0) + 14.0, self.label.height() + 10.0)
    }

    /// Where the first and the last input hang.
    pub(super) fn span(&self) -> (f64, f64) {
        let hooks = self
            .columns
            .iter()
            .map(|column| column.0)
            .chain(self.branches.iter().map(|(left, child)| left + child.axis));
        (hooks.clone().next().unwrap_or(0.0), hooks.clone().next_back().unwrap_or(0.0))
    }
}

pub(super) struct Layout {
    /// Each with its top left corner. The first holds the top event.
    pub(super) parts: Vec<((f64, f64), Branch)>,
    pub(super) width: f64,
    pub(super) height: f64,
}

impl Layout {
    pub(super) fn new(named: &NamedTree) -> Self {
        let mut branches = branches(named);
        let mut queue = VecDeque::from_iter(branches.pop().flatten());
        let (mut layout, mut corner) =
            (Self { parts: Vec::new(), width: 0.0, height: 0.0 }, (GAP, GAP));
        while let Some(part) = queue.pop_front() {
            let mut stack = vec![&part];
            while let Some(branch) = stack.pop() {
                let transfers = branch
                    .columns
                    .iter()
                    .flat_map(|column| &column.1)
                    .filter_map(|leaf| leaf.input.as_gate());
                queue.extend(transfers.filter_map(|gate| branches[gate].take()));
                stack.extend(branch.branches.iter().rev().map(|child| &child.1));
            }
            if layout.parts.len() == 1 || corner.0 > GAP && corner.0 + part.width > PAGE_WIDTH + GAP
            {
                corner = (GAP, layout.height + GAP);
            }
            let right = corner.0 + part.width + GAP;
            (layout.width, layout.height) =
                (layout.width.max(right), layout.height.max(corner.1 + part.height + GAP));
            layout.parts.push((corner, part));
            corner.0 = right + GAP;
        }
        layout
    }
}

/// For each gate that heads a part, that part.
fn branches(named: &NamedTree) -> Vec<Option<Branch>> {
    let (tree, names) = (&named.tree, named.distinct_gate_names());
    let mut readers = vec![0; tree.gates().len()];
    tree.inputs().filter_map(Input::as_gate).for_each(|gate| readers[gate] += 1);
    let leaf = |input| match input {
        Input::Gate(gate) => Leaf { input, label: Label::new(&names[gate]), probability: None },
        Input::Literal(literal) => Leaf {
            input,
            label: Label::new(&format!(
                "{}{}",
                if literal.negated { "not " } else { "" },
                named.name(literal.var)
            )),
            probability: named
                .probabilities
                .get(&literal.var)
                .map(|&chance| figure(if literal.negated { 1.0 - chance } else { chance })),
        },
    };
    let mut done: Vec<Option<Branch>> = Vec::new();
    for (place, gate) in tree.gates().iter().enumerate() {
        let size = |child: usize| {
            done[child]
                .as_ref()
                .filter(|branch| readers[child] == 1 && branch.levels < PART_LEVELS)
                .map(|branch| branch.width + GAP)
        };
        let mut narrowest = Vec::from_iter(
            gate.inputs.iter().filter_map(|input| Some((size(input.as_gate()?)?, *input))),
        );
        narrowest.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Room is kept for the columns, as if every input were a leaf.
        let widest = gate.inputs.iter().map(|&input| leaf(input).width()).fold(0.0, f64::max);
        let mut room =
            PAGE_WIDTH - (widest + GAP) * gate.inputs.len().div_ceil(COLUMN_LEAVES).min(6) as f64;
        narrowest.retain(|(width, _)| {
            room -= width;
            room >= 0.0
        });
        let (inline, leaves): (Vec<_>, Vec<_>) =
            gate.inputs.iter().partition(|&&input| narrowest.iter().any(|kept| kept.1 == input));
        let inline =
            inline.into_iter().filter_map(|input: Input| done[input.as_gate()?].take()).collect();
        done.push(Some(Branch::new(
            place,
            Label::new(&names[place]),
            leaves.into_iter().map(leaf).collect(),
            inline,
        )));
    }
    done
}
