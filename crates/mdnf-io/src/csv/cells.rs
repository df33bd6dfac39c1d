use mdnf_core::BitColumn;
use mdnf_table::Spelling;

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
    ends: Vec<u32>,
}

impl Piece {
    pub(super) fn packed(words: &[u64], rows: usize, spelling: Option<Spelling>) -> Self {
        let (words, spelling) = (words.to_vec(), spelling.map(Box::new));
        Self { words, packed: rows, spelling, ..Self::default() }
    }

    /// Adds a cell. A piece holds less than 4 GiB of text.
    #[inline]
    pub(super) fn push(&mut self, cell: &[u8]) {
        if let (true, [digit @ (b'0' | b'1')]) = (self.ends.is_empty(), cell) {
            self.words.resize(self.packed / 64 + 1, 0);
            self.words[self.packed / 64] |= u64::from(digit & 1) << (self.packed % 64);
            self.packed += 1;
        } else {
            self.text.extend_from_slice(cell);
            self.ends.push(self.text.len() as u32);
        }
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let spelled = self.spelling.as_ref().map_or(["0", "1"], |words| [&words[0], &words[1]]);
        let bit = move |row: usize| spelled[(self.words[row / 64] >> (row % 64) & 1) as usize];
        let text = self.ends.iter().scan(0, |start, &end| {
            Some(&self.text[std::mem::replace(start, end as usize)..end as usize])
        });
        (0..self.packed).map(bit).map(str::as_bytes).chain(text)
    }
}

impl Cells {
    pub(super) fn push(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.pieces.iter().flat_map(Piece::iter)
    }

    pub(super) fn last(&self) -> Option<&[u8]> {
        self.pieces.iter().rev().find_map(|piece| piece.iter().last())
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
