use std::io::Read;

use itertools::Itertools;
use mdnf_hyper::{Hypergraph, Var};
use rayon::prelude::*;

use crate::error::excerpt;
use crate::text::{Blocks, parsed};
use crate::{Error, ErrorKind};

/// A hypergraph as a file holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumberedGraph {
    /// The edges, on vertices counted from zero.
    pub graph: Hypergraph,
    /// The file's number for each vertex. They increase.
    pub numbers: Vec<u64>,
    /// How many lines of a graph joined a vertex to itself. No clique uses those.
    pub loops: usize,
}

/// Reads a DIMACS graph, or a list of edges or hyperedges, one a line.
///
/// A DIMACS graph opens with `p edge VERTICES EDGES`, and its weights are ignored. The vertices
/// of a list are the whole numbers that it holds, between spaces, tabs, commas or semicolons.
///
/// # Errors
/// If the text is malformed or disagrees with its header, or the edges differ in size.
pub fn read_graph(source: impl Read + Send) -> Result<NumberedGraph, Error> {
    let (mut blocks, mut parser) = (Blocks::new(source)?, Parser::default());
    // Refuses an empty file.
    blocks.peek(|_| ())?;
    blocks.for_each_line(|text, line| parser.read_line(text.trim_ascii(), line))?;
    parser.finish()
}

#[derive(Default)]
struct Parser {
    format: Option<Format>,
    // The line that settled the format.
    first_line: u64,
    // The edges in the file's numbers, end to end, loops included.
    members: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Format {
    Dimacs { vertices: u64, edges: u64 },
    List { rank: usize },
}

impl Parser {
    fn read_line(&mut self, text: &[u8], line: u64) -> Result<(), ErrorKind> {
        let Some(first) = words(text).next() else { return Ok(()) };
        let tag = first[0].to_ascii_lowercase();
        if self.format.is_none() {
            self.first_line = line;
        }
        match (self.format, tag, first.len()) {
            (None | Some(Format::Dimacs { .. }), b'c', _) => {}
            (None, b'p' | b'e', 1) => self.format = Some(parse_header(text)?),
            // Weights, and the parameters and coordinates of geometric graphs.
            (Some(Format::Dimacs { .. }), b'n' | b'd' | b'v' | b'x', 1) => {}
            (Some(Format::Dimacs { vertices, .. }), ..) => {
                let bad = || ErrorKind::BadEdgeLine { found: excerpt(text), vertices };
                self.members.extend(parse_dimacs_edge(text, vertices).ok_or_else(bad)?);
            }
            _ => self.read_listed_edge(text)?,
        }
        Ok(())
    }

    fn read_listed_edge(&mut self, text: &[u8]) -> Result<(), ErrorKind> {
        let start = self.members.len();
        for word in words(text) {
            self.members.push(parsed(word).ok_or_else(|| ErrorKind::BadVertex(excerpt(word)))?);
        }
        let edge = &mut self.members[start..];
        let found = edge.len();
        if let Some(Format::List { rank }) = self.format
            && found != rank
        {
            return Err(ErrorKind::RaggedEdge { found, rank, model_line: self.first_line });
        }
        if found > Hypergraph::RANK_LIMIT {
            return Err(mdnf_hyper::Error::Rank(found).into());
        }
        self.format = Some(Format::List { rank: found });
        edge.sort_unstable();
        match edge.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) if found > 2 => Err(ErrorKind::RepeatedVertex(pair[0])),
            _ => Ok(()),
        }
    }

    fn finish(self) -> Result<NumberedGraph, Error> {
        let format = self.format.ok_or(ErrorKind::NoEdges)?;
        let (rank, numbers) = match format {
            Format::Dimacs { vertices, .. } => (2, Vec::from_iter(1..=vertices)),
            Format::List { rank } => (rank, distinct(&self.members)),
        };
        let members = Vec::from_par_iter(self.members.into_par_iter().map(|n| vertex(&numbers, n)));
        let is_loop = |edge: &&[Var]| rank == 2 && edge[0] == edge[1];
        let edges = members.chunks_exact(rank);
        let (found, loops) = (edges.len(), edges.clone().filter(is_loop).count());
        let graph = Hypergraph::new(numbers.len(), rank, edges.filter(|edge| !is_loop(edge)))?;
        // Files that list each edge both ways count either the lines or the edges.
        if let Format::Dimacs { edges: expected, .. } = format
            && ![found, graph.edge_count()].contains(&(expected as usize))
        {
            return Err(ErrorKind::EdgeCount { found, expected }.at(self.first_line));
        }
        Ok(NumberedGraph { graph, numbers, loops })
    }
}

fn parse_header(text: &[u8]) -> Result<Format, ErrorKind> {
    let bad = || ErrorKind::BadGraphHeader(excerpt(text));
    let [p, format, vertices, edges] = words(text).collect_array().ok_or_else(bad)?;
    let known = matches!(&*format.to_ascii_lowercase(), b"edge" | b"edges" | b"col" | b"clq");
    if !p.eq_ignore_ascii_case(b"p") || !known {
        return Err(bad());
    }
    let (vertices, edges) = parsed::<u64>(vertices).zip(parsed::<u64>(edges)).ok_or_else(bad)?;
    if vertices > Var::LIMIT as u64 {
        return Err(mdnf_hyper::Error::TooManyVertices(vertices as usize).into());
    }
    Ok(Format::Dimacs { vertices, edges })
}

/// Reads `e U V`, which a weight may follow.
fn parse_dimacs_edge(text: &[u8], vertices: u64) -> Option<[u64; 2]> {
    let mut words = words(text);
    let [tag, first, second] = words.next_array()?;
    let end = |word| parsed::<u64>(word).filter(|number| (1..=vertices).contains(number));
    let is_edge = tag.eq_ignore_ascii_case(b"e") && words.count() <= 1;
    is_edge.then_some([end(first)?, end(second)?])
}

fn distinct(members: &[u64]) -> Vec<u64> {
    let largest = members.iter().copied().max().unwrap_or(0);
    if largest < members.len() as u64 {
        let mut seen = vec![false; largest as usize + 1];
        members.iter().for_each(|&number| seen[number as usize] = true);
        return (0..=largest).filter(|&number| seen[number as usize]).collect();
    }
    let mut numbers = members.to_vec();
    numbers.par_sort_unstable();
    numbers.dedup();
    numbers.shrink_to_fit();
    numbers
}

/// The position of `number` in `numbers`, which increase.
fn vertex(numbers: &[u64], number: u64) -> Var {
    // Most files number their vertices without gaps.
    let guess = (number - numbers[0]) as usize;
    let is_right = numbers.get(guess) == Some(&number);
    Var::new(if is_right { guess } else { numbers.partition_point(|&other| other < number) })
}

/// The words of a line, up to a comment.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b';' | b'"'));
    words.filter(|word| !word.is_empty()).take_while(|word| !matches!(word[0], b'#' | b'%'))
}
