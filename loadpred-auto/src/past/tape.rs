use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The steps that a tape remembers: a week and a little at five minutes.
pub(crate) const SPAN: usize = 2048;
/// The pushes between two moves of the whole tape.
const SLACK: usize = 32;
/// Room for a vector that starts at the oldest step.
const VISIBLE: usize = SPAN + 16;

/// The latest values as one slice, newest first, so that a value's index is its age.
#[derive(Clone, Debug)]
pub(crate) struct Tape<T> {
    values: [T; SLACK + VISIBLE],
    newest: usize,
}

impl<T: Copy + Default> Tape<T> {
    pub(crate) fn new() -> Self {
        Self { values: [T::default(); SLACK + VISIBLE], newest: SLACK }
    }

    #[inline(always)]
    pub(crate) fn by_age(&self) -> &[T] {
        &self.values[self.newest..][..VISIBLE]
    }

    #[inline(always)]
    pub(crate) fn by_age_mut(&mut self) -> &mut [T] {
        &mut self.values[self.newest..][..VISIBLE]
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) {
        if self.newest == 0 {
            self.values.copy_within(..VISIBLE, SLACK);
            self.newest = SLACK;
        }
        self.newest -= 1;
        self.values[self.newest] = value;
    }

    /// Follows a change of the clocks by this many steps, so that yesterday stays a day away. The
    /// latest values stay where they are.
    pub(crate) fn shift(&mut self, steps: i64) {
        let (older, by) = (&mut self.by_age_mut()[16..], steps.unsigned_abs() as usize);
        match steps {
            _ if by == 0 || by > SPAN / 8 => {}
            0.. => older.copy_within(..older.len() - by, by),
            _ => older.copy_within(by.., 0),
        }
    }
}

impl<T: Copy + Default> FromIterator<T> for Tape<T> {
    /// Takes the newest value first.
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut tape = Self::new();
        tape.by_age_mut().iter_mut().zip(values).for_each(|(place, value)| *place = value);
        tape
    }
}

/// Saved without the part that has never been written.
impl<T: Copy + Default + PartialEq + Serialize> Serialize for Tape<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let unwritten = self.by_age().iter().rev().take_while(|value| **value == T::default());
        self.by_age()[..VISIBLE - unwritten.count()].serialize(serializer)
    }
}

impl<'de, T: Copy + Default + Deserialize<'de>> Deserialize<'de> for Tape<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_values_index_is_its_age_through_many_moves() {
        let mut tape = Tape::new();
        (0..5000).for_each(|value| tape.push(value));
        assert!(tape.by_age()[..SPAN].iter().zip((0..5000).rev()).all(|(a, b)| *a == b));
    }

    #[test]
    fn a_change_of_the_clocks_moves_all_but_the_latest_values() {
        for (steps, expected) in [(12, 88), (-12, 112)] {
            let mut tape: Tape<usize> = (0..SPAN).collect();
            tape.shift(steps);
            assert_eq!([tape.by_age()[5], tape.by_age()[100]], [5, expected]);
        }
    }
}
