use mdnf_core::Dnf;

use crate::stream::Stream;
use crate::{Error, RandomDnf};

/// Random formulas whose terms are shared evenly among several widths.
///
/// With one width, a seed gives the same formula as in [`RandomDnf`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MixedDnf {
    parts: Vec<RandomDnf>,
}

impl MixedDnf {
    /// If the terms do not share out evenly, the first widths get one more. No widths stand for
    /// the [paper's width](RandomDnf::balanced_width).
    ///
    /// # Errors
    /// As [`RandomDnf::with_width`] at the greatest width.
    pub fn new(vars: usize, terms: usize, widths: &[usize]) -> Result<Self, Error> {
        let Some(&widest) = widths.iter().max() else {
            return Ok(Self { parts: vec![RandomDnf::new(vars, terms)?] });
        };
        RandomDnf::with_width(vars, terms, widest)?;
        let share = |place| terms / widths.len() + usize::from(place < terms % widths.len());
        let part = |(place, &width)| RandomDnf::with_width(vars, share(place), width);
        Ok(Self { parts: widths.iter().enumerate().map(part).collect::<Result<_, _>>()? })
    }

    /// The model of each width's terms.
    pub fn parts(&self) -> &[RandomDnf] {
        &self.parts
    }

    /// One formula. A term may repeat or contain another; [`Dnf::reduce`] removes those.
    pub fn draw(&self, seed: u64) -> Dnf {
        let mut rng = Stream::Formula.generator(seed);
        let terms = self.parts.iter().flat_map(|part| part.draw_terms(&mut rng));
        Dnf::new(self.parts[0].vars(), terms.collect()).expect("the sizes were checked")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_shared_evenly() {
        let formula = MixedDnf::new(20, 8, &[4, 6, 8]).unwrap().draw(1);
        let widths = Vec::from_iter(formula.terms().iter().map(|term| term.width()));
        assert_eq!(widths, [4, 4, 4, 6, 6, 6, 8, 8]);
        assert_eq!(MixedDnf::new(5, 8, &[4, 6]), Err(Error::WidthAboveVars { width: 6, vars: 5 }));
    }

    #[test]
    fn one_width_is_the_papers_model() {
        let expected = RandomDnf::new(20, 8).unwrap().draw(1);
        assert_eq!(MixedDnf::new(20, 8, &[3]).unwrap().draw(1), expected);
        assert_eq!(MixedDnf::new(20, 8, &[]).unwrap().draw(1), expected);
    }
}
