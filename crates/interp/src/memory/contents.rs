//! The bytes of one array, and what is known about each. Callers have checked the bounds.
//!
//! Everything starts as zeros, which the system gives without touching a page.

use crate::Fault;
use crate::value::{Value, byte_flags};
use bytemuck::Zeroable;

const WORD: u64 = 8;

/// A flag for each byte of a word.
#[derive(Clone, Copy)]
struct State {
    known: u8,
    /// Something was stored there, though perhaps an unknown value.
    stored: u8,
}

impl State {
    #[inline]
    fn unpack([known, stored]: [u8; 2]) -> Self {
        Self { known, stored }
    }

    /// Replaces the flags of the bytes in `covered`.
    #[inline]
    fn write(self, packed: &mut [u8; 2], covered: u8) {
        let old = Self::unpack(*packed);
        *packed = [old.known & !covered | self.known, old.stored & !covered | self.stored];
    }
}

#[derive(Default)]
pub struct Contents {
    len: u64,
    words: Vec<[u8; WORD as usize]>,
    states: Vec<[u8; 2]>,
    /// The tag of the pointer or `any` in each word. Empty until one is stored.
    tags: Vec<u64>,
    /// No word from here on has been changed.
    touched: usize,
}

/// Bytes on their way from one array to another.
pub struct Span {
    pub bytes: Vec<u8>,
    /// `None` if all are.
    pub written: Option<Vec<bool>>,
    /// Each with its offset in the span.
    pub tags: Vec<(u64, u64)>,
}

fn zeroed<T: Zeroable>(count: usize) -> Result<Vec<T>, Fault> {
    bytemuck::allocation::try_zeroed_vec(count).map_err(|()| {
        Fault::new(format!("out of memory: the system refused {} bytes", count * size_of::<T>()))
    })
}

/// The word that holds a byte, and the byte's place in it.
#[inline]
fn split(offset: u64) -> (usize, u64) {
    ((offset / WORD) as usize, offset % WORD)
}

/// Each word that a range of bytes meets, with a flag for each of its bytes in the range.
fn covering(offset: u64, len: u64) -> impl Iterator<Item = (usize, u8)> {
    let end = offset + len;
    (offset / WORD..end.div_ceil(WORD)).map(move |word| {
        let (first, last) = (offset.saturating_sub(word * WORD), (end - word * WORD).min(WORD));
        (word as usize, byte_flags(last) & !byte_flags(first))
    })
}

impl Contents {
    /// Becomes `len` unwritten bytes, reusing its storage if that is large enough.
    pub fn reset(&mut self, len: u64) -> Result<(), Fault> {
        let count = usize::try_from(len.div_ceil(WORD)).unwrap_or(usize::MAX / WORD as usize);
        if count > self.words.len() {
            *self = Self { words: zeroed(count)?, states: zeroed(count)?, ..Self::default() };
        }
        self.words[..self.touched].fill([0; _]);
        self.states[..self.touched].fill([0; _]);
        self.tags.iter_mut().take(self.touched).for_each(|tag| *tag = 0);
        (self.len, self.touched) = (len, 0);
        Ok(())
    }

    #[inline]
    pub fn len(&self) -> u64 {
        self.len
    }

    #[inline]
    pub fn has_tags(&self) -> bool {
        !self.tags.is_empty()
    }

    /// The value at `offset`, without its stored tag. It must lie within one word.
    #[inline]
    pub fn load_from_word(&self, offset: u64, size: u64) -> Value {
        let (word, byte) = split(offset);
        let bits = u64::from_le_bytes(self.words[word]) >> (8 * byte) & u64::MAX >> (64 - 8 * size);
        let known = State::unpack(self.states[word]).known >> byte;
        Value::of(bits).with_unknown_bytes(!known & byte_flags(size))
    }

    pub fn load(&self, offset: u64, size: u64) -> Value {
        let room = WORD - offset % WORD;
        if size <= room {
            return self.load_from_word(offset, size);
        }
        let low = self.load_from_word(offset, room);
        let high = self.load_from_word(offset + room, size - room);
        Value::of(low.bits | high.bits << (8 * room))
            .with_unknown_bytes(low.unknown_bytes() | high.unknown_bytes() << room)
    }

    /// The tag that was stored with the word at `offset`, or 0.
    #[inline]
    pub fn tag(&self, offset: u64) -> u64 {
        let (word, byte) = split(offset);
        self.tags.get(word).copied().filter(|_| byte == 0).unwrap_or(0)
    }

    pub fn was_never_stored(&self, offset: u64, size: u64) -> bool {
        covering(offset, size)
            .all(|(word, covered)| State::unpack(self.states[word]).stored & covered == 0)
    }

    /// The value must lie within one word. Its tag is kept only if the array has tags. Says whether
    /// the bits have changed.
    #[inline]
    pub fn store_in_word(&mut self, offset: u64, size: u64, value: Value) -> bool {
        let (word, byte) = split(offset);
        let mask = u64::MAX >> (64 - 8 * size) << (8 * byte);
        let old = u64::from_le_bytes(self.words[word]);
        self.words[word] = (old & !mask | value.bits << (8 * byte) & mask).to_le_bytes();
        let stored = byte_flags(size) << byte;
        let known = stored & !(value.unknown_bytes() << byte);
        State { known, stored }.write(&mut self.states[word], stored);
        if let Some(tag) = self.tags.get_mut(word) {
            *tag = if size == WORD { value.with_unknown_bytes(0).tag } else { 0 };
        }
        self.touched = self.touched.max(word + 1);
        self.words[word] != old.to_le_bytes()
    }

    pub fn store(&mut self, offset: u64, size: u64, value: Value) -> Result<(), Fault> {
        let room = WORD - offset % WORD;
        if size > room {
            let high = Value::of(value.bits >> (8 * room));
            let high = high.with_unknown_bytes(value.unknown_bytes() >> room);
            self.store_in_word(offset + room, size - room, high);
        } else if value.with_unknown_bytes(0).tag != 0 {
            self.make_room_for_tags()?;
        }
        self.store_in_word(offset, size.min(room), value);
        Ok(())
    }

    fn make_room_for_tags(&mut self) -> Result<(), Fault> {
        if !self.has_tags() {
            self.tags = zeroed(self.words.len())?;
        }
        Ok(())
    }

    pub fn bytes(&self, offset: u64, len: u64) -> &[u8] {
        &self.words.as_flattened()[offset as usize..][..len as usize]
    }

    /// Whether each byte is known, or `None` if all are.
    pub fn written(&self, offset: u64, len: u64) -> Option<Vec<bool>> {
        let known = |word: usize| State::unpack(self.states[word]).known;
        covering(offset, len).any(|(word, covered)| covered & !known(word) != 0).then(|| {
            let bytes = (offset..offset + len).map(split);
            bytes.map(|(word, byte)| known(word) >> byte & 1 == 1).collect()
        })
    }

    /// Counts the bytes as written, whatever they hold.
    pub fn mark_written(&mut self, offset: u64, len: u64) {
        for (word, covered) in covering(offset, len) {
            State { known: covered, stored: covered }.write(&mut self.states[word], covered);
            if let Some(tag) = self.tags.get_mut(word) {
                *tag = 0;
            }
        }
        self.touched = self.touched.max((offset + len).div_ceil(WORD) as usize);
    }

    pub fn write(&mut self, offset: u64, bytes: &[u8], written: Option<&[bool]>) {
        self.words.as_flattened_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        self.mark_written(offset, bytes.len() as u64);
        let flags = (offset..offset + bytes.len() as u64).zip(written.unwrap_or_default());
        for (word, byte) in flags.filter(|&(_, written)| !written).map(|(at, _)| split(at)) {
            State { known: 0, stored: 0 }.write(&mut self.states[word], 1 << byte);
        }
    }

    pub fn extract(&self, offset: u64, len: u64) -> Span {
        let whole_words =
            offset.div_ceil(WORD)..((offset + len) / WORD).min(self.tags.len() as u64);
        let tags = whole_words.map(|word| (word * WORD - offset, self.tags[word as usize]));
        Span {
            bytes: self.bytes(offset, len).to_vec(),
            written: self.written(offset, len),
            tags: tags.filter(|&(_, tag)| tag != 0).collect(),
        }
    }

    pub fn insert(&mut self, offset: u64, span: &Span) -> Result<(), Fault> {
        self.write(offset, &span.bytes, span.written.as_deref());
        for &(within, tag) in &span.tags {
            if let (word, 0) = split(offset + within) {
                self.make_room_for_tags()?;
                self.tags[word] = tag;
            }
        }
        Ok(())
    }
}
