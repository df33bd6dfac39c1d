//! A fault tree in the symbols of IEC 61025.

use std::io::{self, Write};

use mdnf_table::NamedTree;
use mdnf_tree::{Gate, Input};

use super::escaped;
use super::layout::{Branch, DROP, LEAF_INDENT, LINE, Label, Layout, Leaf, SYMBOL};

const STYLE: &str = ".fault-tree text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1a1a1a;white-space:pre}\
    .fault-tree path,.fault-tree circle,.fault-tree .box{stroke:#333;stroke-width:1.2}.fault-tree .wire{fill:none}\
    .fault-tree .box{fill:#f6f6f2}.fault-tree .and{fill:#cfe3f4}.fault-tree .or{fill:#fbe0c3}.fault-tree .vote{fill:#d5ecd9}\
    .fault-tree circle{fill:#fff}.fault-tree .transfer{fill:#e4dcf2}.fault-tree .centred{text-anchor:middle}\
    .fault-tree .figure{fill:#666}.fault-tree .count{font-size:10px}";
/// Each from the middle of its top, and 32 pixels high.
const AND: &str = "a17 17 0 0 1 17 17v15h-34v-15a17 17 0 0 1 17-17z";
const OR: &str = "q19 9 19 34q-19-10-38 0q0-25 19-34z";
const TRANSFER: &str = "l10 17h-20z";

/// Draws the tree. A gate that is shared, or does not fit, is a triangle that links to its own part.
///
/// # Errors
/// If `out` does.
pub fn write_svg(mut out: impl Write, named: &NamedTree) -> io::Result<()> {
    let Layout { parts, width, height } = Layout::new(named);
    let (width, height) = (width.ceil(), height.ceil());
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="fault-tree" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="Fault tree">"#
    )?;
    writeln!(
        out,
        r#"<style>{STYLE}</style><rect width="{width}" height="{height}" fill="white"/>"#
    )?;
    for (place, &((left, top), ref part)) in parts.iter().enumerate() {
        if place > 0 {
            let x = left + part.axis - part.box_size().0 / 2.0 - 12.0;
            writeln!(
                out,
                r#"<path id="gate-{}" class="transfer" d="M{x:.1} {top:.1}{TRANSFER}"/>"#,
                part.gate
            )?;
        }
        draw_branch(&mut out, named.tree.gates(), part, left, top)?;
    }
    writeln!(out, "</svg>")
}

fn draw_branch(
    out: &mut dyn Write,
    gates: &[Gate],
    branch: &Branch,
    left: f64,
    top: f64,
) -> io::Result<()> {
    let (gate, x, (width, height)) = (&gates[branch.gate], left + branch.axis, branch.box_size());
    let (symbol, inputs) = (top + height + SYMBOL - 32.0, top + height + SYMBOL + DROP);
    let (bar, (first, last)) = (inputs - DROP / 2.0, branch.span());
    if !gate.inputs.is_empty() {
        writeln!(
            out,
            r#"<path class="wire" d="M{x:.1} {top:.1}V{bar:.1}M{:.1} {bar:.1}H{:.1}"/>"#,
            left + first,
            left + last
        )?;
    }
    writeln!(
        out,
        r#"<rect class="box" x="{:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}" rx="2"/>"#,
        x - width / 2.0
    )?;
    draw_label(out, &branch.label, "centred", x, top + 5.0)?;
    let (class, shape, text) = match gate.as_constant() {
        Some(value) => ("", "", value.to_string()),
        None if gate.is_or() => ("or", OR, String::new()),
        None if gate.is_and() => ("and", AND, String::new()),
        None => ("vote", OR, format!("{}/{}", gate.threshold, gate.inputs.len())),
    };
    writeln!(out, r#"<path class="{class}" d="M{x:.1} {symbol:.1}{shape}"/>"#)?;
    if !text.is_empty() {
        writeln!(
            out,
            r#"<text class="centred count" x="{x:.1}" y="{:.1}">{text}</text>"#,
            symbol + 24.0
        )?;
    }
    for (offset, leaves) in &branch.columns {
        let (mut from, mut y) = (bar, inputs);
        for leaf in leaves {
            writeln!(
                out,
                r#"<path class="wire" d="M{:.1} {from:.1}V{:.1}h20"/>"#,
                left + offset,
                y + 10.0
            )?;
            draw_leaf(out, leaf, left + offset, y)?;
            (from, y) = (y + 10.0, y + leaf.height());
        }
    }
    for (offset, child) in &branch.branches {
        writeln!(
            out,
            r#"<path class="wire" d="M{:.1} {bar:.1}V{inputs:.1}"/>"#,
            left + offset + child.axis
        )?;
        draw_branch(out, gates, child, left + offset, inputs)?;
    }
    Ok(())
}

fn draw_leaf(out: &mut dyn Write, leaf: &Leaf, left: f64, top: f64) -> io::Result<()> {
    let x = left + 21.0;
    match leaf.input {
        Input::Gate(gate) => writeln!(
            out,
            r##"<a href="#gate-{gate}"><path class="transfer" d="M{x:.1} {:.1}{TRANSFER}"/></a>"##,
            top + 1.0
        ),
        Input::Literal(_) => writeln!(out, r#"<circle cx="{x:.1}" cy="{:.1}" r="9"/>"#, top + 10.0),
    }?;
    let (x, top) = (left + LEAF_INDENT, top + 3.0);
    draw_label(out, &leaf.label, "name", x, top)?;
    let y = top + leaf.label.height() + LINE - 3.0;
    leaf.probability.iter().try_for_each(|figure| {
        writeln!(out, r#"<text class="figure" x="{x:.1}" y="{y:.1}">{figure}</text>"#)
    })
}

fn draw_label(out: &mut dyn Write, label: &Label, class: &str, x: f64, top: f64) -> io::Result<()> {
    for (line, number) in label.lines.iter().zip(1..) {
        let y = top + LINE * f64::from(number) - 3.0;
        writeln!(out, r#"<text class="{class}" x="{x:.1}" y="{y:.1}">{}</text>"#, escaped(line))?;
    }
    Ok(())
}
