use mdnf_core::BitColumn;
use mdnf_table::Spelling;
use mdnf_table::cell::Text;

/// The cells of one column, kept until all are in and their type is known.
#[derive(Default)]
pub(super) struct Cells {
    pieces: Vec<Piece>,
}

/// A run of cells: first some that are packed, then some that are text.
#[derive(Default)]
pub(super) struct Piece {
    words: Vec<u64>,
    packed: usize,
    /// How the packed cells were written, unless as digits.
    spelling: Option<Box<Spelling>>,
    text: Vec<u8>,
    /// Twice the end of each cell, and 1 more if it had quotes.
    ends: Vec<u32>,
}

impl Piece {
    pub(super) fn packed(words: &[u64], rows: usize, spelling: Option<Spelling>) -> Self {
        let (words, spelling) = (words.to_vec(), spelling.map(Box::new));
        Self { words, packed: rows, spelling, ..Self::default() }
    }

    /// Adds a cell. A piece holds less than 2 GiB of text.
    #[inline]
    pub(super) fn push(&mut self, Text { bytes: cell, is_quoted }: Text) {
        if let (true, [digit @ (b'0' | b'1')]) = (self.ends.is_empty() && !is_quoted, cell) {
            self.words.resize(self.packed / 64 + 1, 0);
            self.words[self.packed / 64] |= u64::from(digit & 1) << (self.packed % 64);
            self.packed += 1;
        } else {
            self.text.extend_from_slice(cell);
            self.ends.push(2 * self.text.len() as u32 + u32::from(is_quoted));
        }
    }

    #[inline]
    fn get(&self, row: usize) -> Text<'_> {
        let Some(row) = row.checked_sub(self.packed) else {
            let spelled = self.spelling.as_ref().map_or(["0", "1"], |words| [&words[0], &words[1]]);
            let bytes = spelled[(self.words[row / 64] >> (row % 64) & 1) as usize].as_bytes();
            return Text { bytes, is_quoted: false };
        };
        let (start, end) =
            (row.checked_sub(1).map_or(0, |before| self.ends[before]), self.ends[row]);
        Text { bytes: &self.text[start as usize / 2..end as usize / 2], is_quoted: end % 2 == 1 }
    }

    fn iter(&self) -> impl DoubleEndedIterator<Item = Text<'_>> + Clone {
        (0..self.packed + self.ends.len()).map(|row| self.get(row))
    }
}

impl Cells {
    pub(super) fn push(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = Text<'_>> + Clone {
        self.pieces.iter().flat_map(Piece::iter)
    }

    /// The column, if every cell is a bare `0` or `1`.
    pub(super) fn digits(&self) -> Option<BitColumn> {
        let is_digits = |piece: &Piece| piece.ends.is_empty() && piece.spelling.is_none();
        self.pieces.iter().all(is_digits).then_some(())?;
        let mut bits = BitColumn::zeros(self.pieces.iter().map(|piece| piece.packed).sum());
        self.pieces.iter().fold(0, |start, piece| {
            bits.paste(start, &BitColumn::from_words(&piece.words, piece.packed));
            start + piece.packed
        });
        Some(bits)
    }
}
