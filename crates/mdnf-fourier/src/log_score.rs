/// The log score L(S) = −Σ_{U⊆S} (−1)^(s−|U|) ln Pr[f = 0 | the ones of S are exactly U].
///
/// It takes those 2^s probabilities in the order of [`SetCounts::cells`](crate::SetCounts::cells).
/// Terms that share no variable multiply into Pr[f = 0], so the logarithm cancels those that hold
/// only a part of S, which the Fourier coefficient does not. The score is +∞ when S is a term, and
/// NaN when S contains a smaller one.
pub fn log_score(zero_chances: impl ExactSizeIterator<Item = f64>) -> f64 {
    let all = zero_chances.len().saturating_sub(1);
    // One logarithm serves for many cells, but must be taken before their product underflows.
    let (mut score, mut ratio) = (0.0, 1.0_f64);
    for (cell, chance) in zero_chances.enumerate() {
        ratio = if (all ^ cell).count_ones().is_multiple_of(2) {
            ratio / chance
        } else {
            ratio * chance
        };
        if cell % 8 == 7 || cell == all {
            (score, ratio) = (score + ratio.ln(), 1.0);
        }
    }
    score
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_term_that_holds_the_whole_set_scores() {
        // Each variable alone halves Pr[f = 0]; all four together take off a further tenth.
        let apart = |cell: u32| 0.5_f64.powi(cell.count_ones() as i32);
        assert!(log_score((0..16).map(apart)).abs() < 1e-12);
        let together = (0..16).map(|cell| apart(cell) * if cell == 15 { 0.9 } else { 1.0 });
        assert!((log_score(together) + 0.9_f64.ln()).abs() < 1e-12);
        assert_eq!(log_score([1.0, 1.0, 1.0, 0.0].into_iter()), f64::INFINITY);
    }
}
