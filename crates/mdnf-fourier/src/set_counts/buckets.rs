//! Counts sets of two or more variables as pairs within buckets of the marked rows.
//!
//! A set is its two lowest variables, its third, and the rest. The rows where the rest are 1 are
//! bucketed by a group of neighbouring thirds. Pairs are counted once in each bucket, and a third's
//! counts are the sum over the buckets where it is 1. So one pass serves the whole group.

use std::borrow::Cow;
use std::iter::zip;
use std::ops::Range;

use fearless_simd::dispatch;
use mdnf_core::{Columns, LINE_WORDS, Line, Term, Var};

use super::block::Block;
use super::marked::Plane;
use super::pair_sums::{Addend, PairSums, Workspace};
use super::plan::{Plan, settings};
use super::tiling::{Tiling, stretch, sum_of};
use super::{MarkedRows, Run, run_len, squeeze, tails};

/// Small jobs are gathered into tiles of this many cells, which read each pass from memory once.
const TILE_CELLS: usize = 1024;

pub(super) struct Buckets<'a> {
    rows: &'a MarkedRows<'a>,
    degree: usize,
    plan: Plan,
    inputs: Cow<'a, Columns>,
    planes: Vec<Plane<'a>>,
    /// Whether pairs come with runs of the single variables, which cost nothing more.
    has_singles: bool,
}

/// A block of pairs, with the variables that extend them.
pub(super) struct Job {
    block: Block,
    /// Empty for pairs, which have a single bucket.
    thirds: Range<usize>,
    rest: Term,
}

impl<'a> Buckets<'a> {
    pub(super) fn new(rows: &'a MarkedRows, degree: usize, plan: Plan, has_singles: bool) -> Self {
        let (inputs, planes) = if plan.is_copied {
            let inputs = squeeze::marked_rows(rows.inputs, rows.marked, rows.backend);
            // The rows of zeros that came with the copy are in no count.
            let marks = Cow::Owned(Term::default().cover(&inputs));
            (Cow::Owned(inputs), vec![Plane { digit: 0, marks }])
        } else {
            (Cow::Borrowed(rows.inputs), rows.planes())
        };
        Self { rows, degree, plan, inputs, planes, has_singles }
    }

    fn jobs(&self) -> impl Iterator<Item = Job> + Send {
        let (vars, group) = (self.rows.vars(), self.plan.group);
        tails(vars, self.degree.saturating_sub(3), self.degree.min(3)).flat_map(move |rest| {
            // Largest first, so that threads finish together.
            let end = run_len(rest.vars(), vars);
            let lowest_end = if group == 0 { end } else { 3 };
            (lowest_end..=end).rev().step_by(group.max(1)).flat_map(move |end| {
                let (thirds, rest) = (end.saturating_sub(group).max(2)..end, rest.clone());
                Block::covering(end - group.min(1)).map(move |block| Job {
                    block,
                    thirds: thirds.clone(),
                    rest: rest.clone(),
                })
            })
        })
    }

    fn report_job(
        &self,
        job: &Job,
        parts: &[&PairSums],
        share: usize,
        shares: usize,
        visit: &mut dyn FnMut(Run),
    ) {
        let Job { block, thirds, rest } = job;
        let mut buffer = vec![0; block.xs.len()];
        if self.has_singles && block.is_diagonal() && share == 0 {
            let counts = sum_of(parts.iter().map(|part| &part.singles[..]), &mut buffer);
            visit(Run { tail: &[], first: block.xs.start, counts });
        }
        let mut tail = vec![Var::new(0); self.degree - 1 - rest.width()];
        tail.extend(rest.vars());
        // Threads that took turns would write the same pages of a table.
        let ys = stretch(block.ys.len().pow(2), share, shares);
        let ys = block.ys.start + ys.start.isqrt()..block.ys.start + ys.end.isqrt();
        dispatch!(self.rows.backend.level(), _ => for y in ys {
            let len = block.run_len(y);
            tail[0] = Var::new(y);
            for table in (0..thirds.len().max(1)).filter(|table| len > 0 && thirds.start + table > y) {
                if let Some(third) = tail.get_mut(1) {
                    *third = Var::new(thirds.start + table);
                }
                let runs = parts.iter().filter_map(|part| part.run(block, table, y));
                let counts = sum_of(runs, &mut buffer[..len]);
                visit(Run { tail: &tail, first: block.xs.start, counts });
            }
        });
    }

    /// Overwrites `mask` with the rows of `lines` that are in `plane` and in a bucket of `job`.
    #[inline(always)]
    fn mask(
        &self,
        job: &Job,
        setting: u64,
        plane: &Plane,
        lines: Range<usize>,
        mask: &mut Vec<Line>,
    ) {
        plane.marks.words().as_chunks().0[lines.clone()].clone_into(mask);
        let thirds =
            zip(0.., job.thirds.clone()).map(|(bit, var)| (Var::new(var), setting >> bit & 1));
        for (var, value) in thirds.chain(job.rest.vars().iter().map(|&var| (var, 1))) {
            let column = &self.inputs.column(var)[lines.start * LINE_WORDS..];
            for (mask, word) in zip(mask.as_flattened_mut(), column) {
                *mask &= word ^ value.wrapping_sub(1);
            }
        }
    }
}

impl Tiling for Buckets<'_> {
    type Tile = Vec<Job>;
    /// For each job, a table for each third.
    type Sums = (Vec<PairSums>, Workspace);

    fn tiles(&self) -> impl Iterator<Item = Vec<Job>> + Send {
        let mut jobs = self.jobs();
        std::iter::from_fn(move || {
            let (mut tile, mut cells) = (Vec::new(), 0);
            while cells < TILE_CELLS
                && let Some(job) = jobs.next()
            {
                cells += job.block.cells() * job.thirds.len().max(1);
                tile.push(job);
            }
            (!tile.is_empty()).then_some(tile)
        })
    }

    fn passes(&self) -> usize {
        self.inputs.lines().div_ceil(self.plan.pass_lines)
    }

    fn count(
        &self,
        tile: &Vec<Job>,
        passes: &mut dyn Iterator<Item = usize>,
        (sums, room): &mut Self::Sums,
    ) {
        let (inputs, mut mask) = (&*self.inputs, Vec::new());
        sums.resize_with(tile.len(), PairSums::default);
        for (job, sums) in zip(tile, &mut *sums) {
            sums.reset(&job.block, job.thirds.len().max(1));
        }
        dispatch!(self.rows.backend.level(), simd => for pass in passes {
            let first = pass * self.plan.pass_lines;
            let lines = first..inputs.lines().min(first + self.plan.pass_lines);
            for (job, sums) in zip(tile, &mut *sums) {
                for plane in &self.planes {
                    for tables in settings(job.thirds.len()) {
                        self.mask(job, tables, plane, lines.clone(), &mut mask);
                        let rows = Addend { inputs, first, mask: &mask, digit: plane.digit, tables };
                        sums.add(simd, &job.block, &rows, room);
                    }
                }
            }
        });
    }

    fn report(
        &self,
        tile: &Vec<Job>,
        parts: &[Self::Sums],
        share: usize,
        shares: usize,
        visit: &mut dyn FnMut(Run),
    ) {
        for (index, job) in tile.iter().enumerate() {
            let parts = Vec::from_iter(parts.iter().map(|(sums, _)| &sums[index]));
            self.report_job(job, &parts, share, shares, visit);
        }
    }
}
