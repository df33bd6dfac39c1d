use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use mdnf::Var;
use mdnf::hyper::{Cliques, Flow, Visitor};
use mdnf::io::{NumberedGraph, open, read_graph};
use serde_json::json;

use crate::console::{self, Console};
use crate::files;
use crate::in_order::{InOrder, Offer};
use crate::text::counted;

/// Short text is copied as one piece of this size, which is a single move in place of a call.
const PIECE: usize = 32;

/// How much text a thread gathers before it offers it for output.
const BATCH_BYTES: usize = 1 << 16;

#[derive(Args)]
pub struct ListCliques {
    /// A DIMACS graph, or a list of edges or hyperedges, one a line
    graph: PathBuf,
    /// Vertices in a clique: a number, or a range such as 3-5 (both included) or 3-
    #[arg(long, value_name = "K", value_parser = parse_sizes)]
    size: RangeInclusive<usize>,
    /// Print only how many cliques there are
    #[arg(long)]
    count: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl ListCliques {
    pub fn run(self, console: Console) -> Result<()> {
        let started = Instant::now();
        let NumberedGraph { graph, numbers, loops } =
            open(&self.graph).and_then(read_graph).map_err(files::blame(&self.graph))?;
        let read = started.elapsed().as_secs_f64();
        if loops > 0 {
            console
                .note(format_args!("ignored {} from a vertex to itself", counted(loops, "edge")));
        }
        let rank = graph.rank();
        if rank > 2 && *self.size.start() < rank {
            console
                .note(format_args!("edges have {rank} vertices, so any smaller set is a clique"));
        }

        let started = Instant::now();
        let cliques = graph.cliques(self.size);
        let count = if self.count {
            let _spinner = console.spinner("Counting");
            cliques.count()
        } else {
            list(&cliques, &numbers, self.json).context("cannot write to standard output")?
        };
        let summary = json!({
            "count": count,
            "vertices": graph.vertices(),
            "edges": graph.edge_count(),
            "rank": rank,
            "seconds": { "read": read, "search": started.elapsed().as_secs_f64() },
        });
        match (self.json, self.count) {
            (true, true) => console::print_json(&summary),
            // The object is already open.
            (true, false) => console::print(|out| writeln!(out, "],{}", &summary.to_string()[1..])),
            (false, true) => console::print(|out| writeln!(out, "{count}")),
            (false, false) => {
                console.note(format_args!("found {}", counted(count, "clique")));
                Ok(())
            }
        }
    }
}

fn parse_sizes(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let range = ["..=", "..", "-"].into_iter().find_map(|mark| text.split_once(mark));
    let (min, max) = range.unwrap_or((text, text));
    let max = if max.is_empty() { Ok(usize::MAX) } else { max.trim().parse() };
    match (min.trim().parse(), max) {
        (Ok(min @ 1..), Ok(max)) if min <= max => Ok(min..=max),
        _ => Err("expected a size of at least 1, or a rising range such as 3-5"),
    }
}

/// Prints the cliques as they are found, and counts them.
fn list(cliques: &Cliques, numbers: &[u64], json: bool) -> io::Result<u64> {
    let (opening, separator, closing) = if json { (",[", b',', b']') } else { ("", b' ', b'\n') };
    if json {
        io::stdout().write_all(br#"{"cliques":["#)?;
    }
    let labels = &Labels::new(numbers, closing);
    // The first clique in JSON has no comma before it.
    let out = &InOrder::new(io::stdout(), usize::from(json));
    let searched = cliques.search(|| Printer {
        labels,
        separator,
        out,
        stem: Text { bytes: [opening.as_bytes(), &[0; PIECE]].concat(), len: opening.len() },
        stem_ends: vec![opening.len()],
        text: Text::default(),
        offer_at: BATCH_BYTES,
        task: 0,
        count: 0,
    });
    out.finish().map(|()| searched.outputs.iter().sum())
}

/// Each vertex's number in digits, followed by the byte that closes a clique.
struct Labels {
    text: Vec<u8>,
    starts: Vec<u32>,
}

impl Labels {
    fn new(numbers: &[u64], closing: u8) -> Self {
        let (mut text, mut starts) = (Vec::new(), vec![0]);
        for number in numbers {
            write!(text, "{number}{}", char::from(closing)).expect("a vector takes any bytes");
            starts.push(text.len() as u32);
        }
        text.extend([0; PIECE]);
        Self { text, starts }
    }

    #[inline(always)]
    fn append(&self, vertex: Var, out: &mut Text) {
        let [start, end] = [0, 1].map(|next| self.starts[vertex.index() + next] as usize);
        out.append(&self.text[start..], end - start);
    }
}

/// Bytes with room to spare after them.
#[derive(Default)]
struct Text {
    bytes: Vec<u8>,
    len: usize,
}

impl Text {
    /// Appends the first `len` bytes of `source`, which must hold a `PIECE` more.
    #[inline(always)]
    fn append(&mut self, source: &[u8], len: usize) {
        let end = self.len + len;
        if self.bytes.len() < end + PIECE {
            self.bytes.resize(2 * end + PIECE, 0);
        }
        if len <= PIECE {
            self.bytes[self.len..][..PIECE].copy_from_slice(&source[..PIECE]);
        } else {
            self.bytes[self.len..end].copy_from_slice(&source[..len]);
        }
        self.len = end;
    }
}

struct Printer<'a> {
    labels: &'a Labels,
    separator: u8,
    out: &'a InOrder<io::Stdout>,
    // `stem[..stem_ends[k]]` is the text of the current clique's first k vertices.
    stem: Text,
    stem_ends: Vec<usize>,
    text: Text,
    offer_at: usize,
    task: usize,
    count: u64,
}

impl Printer<'_> {
    /// Prints the current clique's first `shared` vertices with each one of `lasts`.
    #[inline(always)]
    fn print(&mut self, shared: usize, lasts: impl Iterator<Item = Var>) -> Flow {
        let stem_len = self.stem_ends[shared];
        for last in lasts {
            self.text.append(&self.stem.bytes, stem_len);
            self.labels.append(last, &mut self.text);
            self.count += 1;
        }
        if self.text.len >= self.offer_at {
            match self.out.offer(self.task, &self.text.bytes[..self.text.len]) {
                Offer::Written => self.text.len = 0,
                Offer::TooEarly => {}
                Offer::Failed => return Flow::Stop,
            }
            self.offer_at = self.text.len + BATCH_BYTES;
        }
        Flow::Continue
    }
}

impl Visitor for Printer<'_> {
    type Output = u64;

    fn start(&mut self, task: usize) {
        (self.task, self.offer_at, self.count) = (task, BATCH_BYTES, 0);
    }

    #[inline(always)]
    fn enter(&mut self, clique: &[Var]) -> Flow {
        let shared = clique.len() - 1;
        self.stem_ends.truncate(clique.len());
        self.stem.len = self.stem_ends[shared];
        self.labels.append(clique[shared], &mut self.stem);
        self.stem.bytes[self.stem.len - 1] = self.separator;
        self.stem_ends.push(self.stem.len);
        Flow::Continue
    }

    #[inline(always)]
    fn visit(&mut self, clique: &[Var]) -> Flow {
        self.enter(clique);
        self.print(clique.len() - 1, clique.last().copied().into_iter())
    }

    #[inline(always)]
    fn visit_siblings(&mut self, clique: &mut [Var], lasts: impl Iterator<Item = Var>) -> Flow {
        self.print(clique.len() - 1, lasts)
    }

    fn finish(&mut self) -> u64 {
        self.out.end_part(self.task, &self.text.bytes[..self.text.len]);
        self.text.len = 0;
        self.count
    }
}
