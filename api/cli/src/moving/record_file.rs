//! A file of records, which is compressed if its name says so.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use bytes::Bytes;
use weir_model::producing::MAX_PRODUCED_BYTES;

use crate::files::extension;

/// A part ends with the line that reaches this size. A restore that goes on must cut its file as it did before.
const PART_BYTES: usize = 8 << 20;

#[derive(Clone, Copy)]
pub enum Packing {
    Plain,
    Gzip,
    Zstd,
}

pub enum PackingWriter<W: Write> {
    Plain(W),
    Gzip(flate2::write::GzEncoder<W>),
    Zstd(zstd::Encoder<'static, W>),
}

impl Packing {
    /// The error is a lowercase phrase.
    pub fn of(path: &Path) -> Result<Self, String> {
        match extension(path).as_str() {
            "gz" | "gzip" => Ok(Self::Gzip),
            "zst" | "zstd" => Ok(Self::Zstd),
            "bz2" | "xz" | "lz4" | "zip" | "7z" | "br" | "sz" | "tgz" => {
                Err("Weir supports only .gz and .zst compression".into())
            }
            _ => Ok(Self::Plain),
        }
    }

    pub fn writer<W: Write>(self, file: W) -> io::Result<PackingWriter<W>> {
        Ok(match self {
            Self::Plain => PackingWriter::Plain(file),
            Self::Gzip => {
                PackingWriter::Gzip(flate2::write::GzEncoder::new(file, flate2::Compression::new(3)))
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                PackingWriter::Zstd(encoder)
            }
        })
    }
}

impl<W: Write> PackingWriter<W> {
    pub fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.write_all(bytes),
            Self::Gzip(encoder) => encoder.write_all(bytes),
            Self::Zstd(encoder) => encoder.write_all(bytes),
        }
    }

    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        }
    }
}

/// The file's text in parts of whole lines, each small enough for one request.
pub struct Parts {
    text: BufReader<Box<dyn Read + Send>>,
    /// A line that did not fit the last part.
    carried: Vec<u8>,
}

impl Parts {
    /// Each error is a lowercase phrase.
    pub fn open(path: &Path) -> Result<Self, String> {
        if std::fs::metadata(path).is_ok_and(|found| !found.is_file()) || path == Path::new("-") {
            return Err("the input must be a file, because it is read twice. For a pipe, use weir records \
                        produce --json"
                .into());
        }
        let file = File::open(path).map_err(unreadable)?;
        let bytes: Box<dyn Read + Send> = match Packing::of(path)? {
            Packing::Plain => Box::new(file),
            Packing::Gzip => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Packing::Zstd => Box::new(zstd::Decoder::new(file).map_err(unreadable)?),
        };
        Ok(Self { text: BufReader::new(Box::new(as_text(bytes))), carried: Vec::new() })
    }

    fn read_part(&mut self) -> Result<Vec<u8>, String> {
        let mut part = std::mem::take(&mut self.carried);
        if part.is_empty() {
            part.reserve(PART_BYTES + (64 << 10));
            self.text.by_ref().take(PART_BYTES as u64).read_to_end(&mut part).map_err(unreadable)?;
            let last_line = memchr::memrchr(b'\n', &part).map_or(0, |end| end + 1);
            self.text
                .by_ref()
                .take(MAX_PRODUCED_BYTES as u64)
                .read_until(b'\n', &mut part)
                .map_err(unreadable)?;
            if part.len() - last_line > MAX_PRODUCED_BYTES {
                return Err("the file has a line longer than 24 MiB".into());
            } else if part.len() > MAX_PRODUCED_BYTES {
                self.carried = part.split_off(last_line);
            }
        }
        Ok(part)
    }
}

impl Iterator for Parts {
    type Item = Result<Bytes, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_part().map(|part| Some(Bytes::from(part)).filter(|part| !part.is_empty())).transpose()
    }
}

/// It is UTF-8, unless a byte order mark says UTF-16. Bytes that are not UTF-8 are passed on, for the caller to find.
pub fn as_text(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

fn unreadable(cause: io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => "the file ends too early, so it is incomplete".into(),
        _ => format!("the file can't be read ({cause})"),
    }
}
