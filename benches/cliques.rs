//! The clique search on seeded random hypergraphs, dense and sparse.

use criterion::{Criterion, SamplingMode, Throughput};
use itertools::Itertools;
use mdnf::hyper::{Flow, Hypergraph, Var, Visitor};
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Vertices, rank, and the chance of each edge.
const DENSE: [(usize, usize, f64); 4] =
    [(64, 3, 0.8), (256, 3, 0.35), (1000, 3, 0.1), (48, 5, 0.8)];

/// Vertices, and how many groups of ten of them are each joined into a clique.
const SPARSE: (usize, usize) = (200_000, 50_000);

/// Reads every clique, so that the compiler can skip none.
struct Checksum(usize);

impl Visitor for Checksum {
    type Output = usize;

    #[inline(always)]
    fn visit(&mut self, clique: &[Var]) -> Flow {
        self.0 = self.0.rotate_left(1) ^ clique[clique.len() - 1].index();
        Flow::Continue
    }

    fn finish(&mut self) -> usize {
        std::mem::take(&mut self.0)
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for (vertices, rank, chance) in DENSE {
        let edges = Var::all(vertices).combinations(rank).filter(|_| rng.random_bool(chance));
        measure(&mut criterion, &Hypergraph::new(vertices, rank, edges).unwrap());
    }
    let (vertices, groups) = SPARSE;
    let groups = (0..groups).map(|_| rand::seq::index::sample(rng, vertices, 10));
    let edges = groups.flat_map(|group| group.into_iter().map(Var::new).combinations(2));
    measure(&mut criterion, &Hypergraph::new(vertices, 2, edges).unwrap());
    criterion.final_summary();
}

fn measure(criterion: &mut Criterion, graph: &Hypergraph) {
    let (vertices, rank, edges) = (graph.vertices(), graph.rank(), graph.edge_count());
    let cliques = graph.cliques(rank..=vertices);
    let count = cliques.count();
    let mut group = criterion.benchmark_group(format!("n={vertices},s={rank},e={edges},c={count}"));
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("index", |b| b.iter(|| graph.cliques(rank..=vertices)));
    group.throughput(Throughput::Elements(count));
    group.bench_function("visit", |b| b.iter(|| cliques.search(|| Checksum(0))));
    group.bench_function("count", |b| b.iter(|| cliques.count()));
    group.finish();
}
