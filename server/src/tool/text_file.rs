//! A text file as it was saved, so that a change keeps its encoding, line ends, mode and owner.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::time::Duration;

use countersign_store::text::unix_lines;
use encoding_rs::WINDOWS_1252;
use rustix::fs::{AtFlags, Mode, OFlags};
use similar::{DiffOp, TextDiff};

use super::gate::{Stop, Tried};
use super::target::Target;

pub(super) const SIZE_LIMIT_MIB: u64 = 16;

pub(super) struct TextFile {
    /// Without the byte order mark, and with the line ends that it has on disk.
    pub(super) text: String,
    pub(super) metadata: Metadata,
    encoding: Encoding,
}

impl TextFile {
    pub(super) fn load(target: &Target) -> Tried<Self> {
        Self::load_if_any(target)?.ok_or_else(|| target.missing())
    }

    pub(super) fn load_if_any(target: &Target) -> Tried<Option<Self>> {
        let Some(metadata) = target.metadata_if_any()? else { return Ok(None) };
        let unfit = |what: &str| Stop::Failed(format!("{target} is {what}."));
        if metadata.is_dir() {
            return Err(unfit("a folder; name a file in it"));
        } else if !metadata.is_file() {
            return Err(unfit("a pipe, socket or device, not a file"));
        } else if metadata.len() > SIZE_LIMIT_MIB << 20 {
            return Err(unfit(&format!(
                "over the limit of {SIZE_LIMIT_MIB} MiB; use grep or a command on it"
            )));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        target
            .open()?
            .take(SIZE_LIMIT_MIB << 21)
            .read_to_end(&mut bytes)
            .map_err(|error| target.failure(error))?;
        let (encoding, text) =
            Encoding::decode(&bytes).ok_or_else(|| unfit("binary, not text; use a command on it"))?;
        Ok(Some(Self { text, metadata, encoding }))
    }

    /// The bytes that `text` would be in this file.
    pub(super) fn encode(&self, text: &str) -> Tried<Vec<u8>> {
        self.encoding.encode(text).ok_or_else(|| {
            Stop::Failed("The file is not UTF-8, and its encoding lacks a character of the new text.".into())
        })
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf8Marked,
    Utf16Little,
    Utf16Big,
    /// Read as Windows-1252, which gives back every byte of any other encoding too.
    Legacy,
}

impl Encoding {
    fn decode(bytes: &[u8]) -> Option<(Self, String)> {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
            (pairs, []) => char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect(),
            _ => None,
        };
        let (encoding, text): (Self, String) = match (bytes, str::from_utf8(bytes)) {
            ([0xff, 0xfe, rest @ ..], _) => (Self::Utf16Little, utf16(rest, u16::from_le_bytes)?),
            ([0xfe, 0xff, rest @ ..], _) => (Self::Utf16Big, utf16(rest, u16::from_be_bytes)?),
            (_, Ok(text)) => match text.strip_prefix('\u{feff}') {
                Some(rest) => (Self::Utf8Marked, rest.to_owned()),
                None => (Self::Utf8, text.to_owned()),
            },
            (_, Err(_)) => (Self::Legacy, WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()),
        };
        (!text.contains('\0')).then_some((encoding, text))
    }

    fn encode(self, text: &str) -> Option<Vec<u8>> {
        let marked = || format!("\u{feff}{}", text.strip_prefix('\u{feff}').unwrap_or(text));
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Utf8Marked => Some(marked().into()),
            Self::Utf16Little => Some(marked().encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Big => Some(marked().encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Legacy => {
                let (bytes, _, lossy) = WINDOWS_1252.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

/// Replaces the file in one step: a reader sees the old bytes or the new ones, never a part.
pub(super) fn save(target: &Target, bytes: &[u8], like: Option<&Metadata>) -> Tried<()> {
    let folder = target.make_parent()?;
    let draft = format!(".countersign-{:016x}.tmp", rand::random::<u64>());
    let write = || -> io::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mode = Mode::from_raw_mode(if like.is_some() { 0o600 } else { 0o666 });
        let mut file = File::from(rustix::fs::openat(&folder, &draft, flags, mode)?);
        file.write_all(bytes)?;
        if let Some(like) = like {
            // Only root may give a file away; anyone else's edit makes it their own, as an editor's does.
            _ = fchown(&file, Some(like.uid()), Some(like.gid()));
            file.set_permissions(like.permissions())?;
        }
        Ok(rustix::fs::renameat(&folder, &draft, &folder, target.name())?)
    };
    write().map_err(|error| {
        _ = rustix::fs::unlinkat(&folder, &draft, AtFlags::empty());
        target.failure(error)
    })
}

/// Gives `new`, which has LF line ends, those of `old`. A line that stays keeps its own end; a fresh one ends as
/// the line in its place did, else as the line before it, else with `usual`.
pub(super) fn with_line_ends_of(old: &str, new: &str, usual: &'static str) -> String {
    if usual == "\n" && !old.contains('\r') {
        return new.to_owned();
    }
    let ends: Vec<&str> = line_ends(old).collect();
    let plain = unix_lines(old);
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(plain.as_str(), new);
    let places = diff.ops().iter().map(DiffOp::as_tag_tuple).flat_map(|(_, was, is)| {
        (0..is.len()).map(move |nth| (was.start + nth).min(was.end.saturating_sub(1)))
    });
    let mut text = String::with_capacity(new.len());
    for (line, place) in new.split_inclusive('\n').zip(places) {
        match line.strip_suffix('\n') {
            Some(line) => text.extend([line, ends.get(place).unwrap_or(&usual)]),
            None => text.push_str(line),
        }
    }
    text
}

pub(super) fn line_ends(text: &str) -> impl Iterator<Item = &'static str> {
    let mut bytes = text.bytes().peekable();
    std::iter::from_fn(move || match bytes.find(|byte| matches!(byte, b'\r' | b'\n'))? {
        b'\r' if bytes.next_if_eq(&b'\n').is_some() => Some("\r\n"),
        b'\r' => Some("\r"),
        _ => Some("\n"),
    })
}
