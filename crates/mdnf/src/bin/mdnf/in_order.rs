//! One stream of text from parts that threads write at the same time.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard};

/// How much a part may run ahead before its thread waits, and how much finished parts may hold.
const AHEAD_BYTES: usize = 8 << 20;

/// Writes parts 0, 1, 2 and so on in order, in bounded memory. Parts must start in that order.
pub struct InOrder<W> {
    state: Mutex<State<W>>,
    changed: Condvar,
}

/// What became of text that was offered.
pub enum Offer {
    Written,
    TooEarly,
    /// This write or an earlier one failed.
    Failed,
}

struct State<W> {
    out: W,
    skip: usize,
    turn: usize,
    finished: HashMap<usize, Vec<u8>>,
    finished_bytes: usize,
    error: Option<io::Error>,
}

impl<W: Write> InOrder<W> {
    /// The first `skip` bytes of the stream are dropped.
    pub fn new(out: W, skip: usize) -> Self {
        let finished = HashMap::new();
        let state = State { out, skip, turn: 0, finished, finished_bytes: 0, error: None };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Writes `text` if it is this part's turn. If not and `text` is long, waits for that turn.
    pub fn offer(&self, part: usize, text: &[u8]) -> Offer {
        let mut state = self.wait(part, |_| text.len());
        if state.turn == part {
            state.write(text);
        }
        if state.error.is_some() {
            self.changed.notify_all();
            return Offer::Failed;
        }
        if state.turn == part { Offer::Written } else { Offer::TooEarly }
    }

    /// Takes the last of a part's text.
    pub fn end_part(&self, part: usize, text: &[u8]) {
        let state = &mut *self.wait(part, |state| state.finished_bytes + text.len());
        if state.turn == part {
            state.write(text);
            state.turn += 1;
            while let Some(text) = state.finished.remove(&state.turn) {
                state.write(&text);
                state.finished_bytes -= text.len();
                state.turn += 1;
            }
            self.changed.notify_all();
        } else if state.error.is_none() {
            state.finished_bytes += text.len();
            state.finished.insert(part, text.to_vec());
        }
    }

    /// Flushes the stream, or gives the first failure.
    pub fn finish(&self) -> io::Result<()> {
        let mut state = self.state.lock().expect("no writer panics");
        state.error.take().map_or_else(|| state.out.flush(), Err)
    }

    /// Waits while it is an earlier part's turn and too much is `held`.
    fn wait(&self, part: usize, held: impl Fn(&State<W>) -> usize) -> MutexGuard<'_, State<W>> {
        let state = self.state.lock().expect("no writer panics");
        let blocked = |state: &mut State<W>| {
            state.turn != part && state.error.is_none() && held(state) > AHEAD_BYTES
        };
        self.changed.wait_while(state, blocked).expect("no writer panics")
    }
}

impl<W: Write> State<W> {
    fn write(&mut self, text: &[u8]) {
        let skipped = self.skip.min(text.len());
        self.skip -= skipped;
        if self.error.is_none() {
            self.error = self.out.write_all(&text[skipped..]).err();
        }
    }
}
