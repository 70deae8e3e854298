//! A file's records as bytes. Each has checksums of its own, so damage to one spares the others.

use std::io::{self, Read, Write};

/// It starts each record, so that the next one can be found after a damaged header.
const MARK: [u8; 4] = *b"\xF1rec";
/// The mark, the role, the number, the length and a checksum of those.
const HEADER: usize = 4 + 1 + 8 + 8 + 4;

/// What a record holds. A reader skips a role that it doesn't know.
pub(super) mod role {
    /// The kind's name and the value, without its members.
    pub(in crate::saved) const HEAD: u8 = 1;
    /// Weights, before the first record that refers to them.
    pub(in crate::saved) const SHARED: u8 = 2;
    /// One series of a fleet.
    pub(in crate::saved) const MEMBER: u8 = 3;
}

pub(super) struct Frame {
    pub(super) role: u8,
    pub(super) number: usize,
    pub(super) bytes: Vec<u8>,
}

pub(super) struct FrameWriter<'a> {
    out: &'a mut dyn Write,
    /// Of the records' own checksums, so that a missing or a moved record is noticed.
    checksum: crc32fast::Hasher,
}

impl<'a> FrameWriter<'a> {
    pub(super) fn new(out: &'a mut dyn Write) -> Self {
        Self { out, checksum: crc32fast::Hasher::new() }
    }

    pub(super) fn write(&mut self, role: u8, number: usize, bytes: &[u8]) -> io::Result<()> {
        let [number, length] = [number, bytes.len()].map(|count| (count as u64).to_le_bytes());
        let header = [&MARK[..], &[role], &number, &length].concat();
        let [of_header, of_bytes] =
            [&header[..], bytes].map(|it| crc32fast::hash(it).to_le_bytes());
        self.checksum.update(&of_bytes);
        [&header[..], &of_header, bytes, &of_bytes].iter().try_for_each(|it| self.out.write_all(it))
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.out.write_all(&self.checksum.finalize().to_le_bytes())
    }
}

pub(super) struct FrameReader<'a> {
    from: &'a mut dyn Read,
    checksum: crc32fast::Hasher,
    pub(super) is_damaged: bool,
}

impl<'a> FrameReader<'a> {
    pub(super) fn new(from: &'a mut dyn Read) -> Self {
        Self { from, checksum: crc32fast::Hasher::new(), is_damaged: false }
    }

    /// The next record that is whole. Call it until it gives `None`, and no further.
    pub(super) fn next(&mut self) -> io::Result<Option<Frame>> {
        let mut header = Vec::with_capacity(HEADER);
        loop {
            self.from.take((HEADER - header.len()) as u64).read_to_end(&mut header)?;
            if header.len() < HEADER {
                self.is_damaged |= header != self.checksum.clone().finalize().to_le_bytes();
                return Ok(None);
            }
            let Some((role, number, length)) = parse(&header) else {
                self.is_damaged = true;
                header.remove(0);
                continue;
            };
            let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize + 4);
            self.from.take(length.saturating_add(4)).read_to_end(&mut bytes)?;
            if let Some(body) = checked(&bytes).filter(|body| body.len() as u64 == length) {
                self.checksum.update(&bytes[body.len()..]);
                bytes.truncate(body.len());
                return Ok(Some(Frame { role, number: number as usize, bytes }));
            }
            self.is_damaged = true;
            header.clear();
        }
    }
}

/// The bytes without the CRC-32 at their end, if it is right.
pub(super) fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(body) == u32::from_le_bytes(*checksum)).then_some(body)
}

/// The role, the number and the length.
fn parse(header: &[u8]) -> Option<(u8, u64, u64)> {
    let (&role, rest) = checked(header).filter(|_| header[..4] == MARK)?[4..].split_first()?;
    let ([number, length], []) = rest.as_chunks() else { return None };
    Some((role, u64::from_le_bytes(*number), u64::from_le_bytes(*length)))
}
