use crate::links::{Face, Links};

/// Every subset of up to `rank - 2` vertices of a clique that grows and shrinks at its end.
#[derive(Default)]
pub(crate) struct Faces {
    // Those of `rank - 2` vertices, which the inner loop reads. None at rank 1.
    largest: Vec<Face>,
    // `smaller[k]` holds those of k vertices.
    smaller: Vec<Vec<Face>>,
}

impl Faces {
    /// Goes back to the empty clique.
    #[inline(always)]
    pub(crate) fn reset(&mut self, rank: usize, empty_face: Face) {
        self.largest.clear();
        self.smaller.resize(rank.saturating_sub(2), Vec::new());
        self.smaller.iter_mut().for_each(Vec::clear);
        if rank > 1 {
            self.smaller.first_mut().unwrap_or(&mut self.largest).push(empty_face);
        }
    }

    #[inline(always)]
    pub(crate) fn largest(&self) -> &[Face] {
        &self.largest
    }

    /// The clique itself, while its `size` is at most `rank - 2`.
    #[inline(always)]
    pub(crate) fn whole(&self, size: usize) -> Face {
        self.smaller.get(size).unwrap_or(&self.largest)[0]
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, links: &impl Links, vertex: usize) {
        let mut larger = &mut self.largest;
        for (size, faces) in self.smaller.iter_mut().enumerate().rev() {
            for &face in &*faces {
                larger.push(links.extend(face, size, vertex));
            }
            larger = faces;
        }
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) {
        // The last vertex added one face for each that is left of the size below.
        let mut added = 0;
        for faces in &mut self.smaller {
            faces.truncate(faces.len() - added);
            added = faces.len();
        }
        self.largest.truncate(self.largest.len() - added);
    }
}
