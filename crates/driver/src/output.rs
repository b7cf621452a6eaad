//! Writing files so that no reader ever sees half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};

use crate::digest::Digest;
use crate::report::{Result, io_error};

/// Of the files that are being written, and of those that a killed build has left.
pub const TEMPORARY_PREFIX: &str = ".dinoc-";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Data,
    Executable,
}

/// Writes a result of the build. A file that holds it already is left alone.
pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> Result<()> {
    if !holds(path, Digest::of_bytes(bytes), mode) {
        write_atomically(path, bytes, mode).map_err(|error| io_error("write", path, &error))?;
    }
    Ok(())
}

/// As [`write`], for a program in a temporary file, which is moved if it can be. Gives its digest.
pub fn install(program: &Path, path: &Path) -> Result<Digest> {
    let unreadable = |error| io_error("read", program, &error);
    let digest = Digest::of_own_file(program).map_err(unreadable)?;
    let is_there = has_mode(path, Mode::Executable) && have_same_bytes(program, path).unwrap_or(false);
    let is_moved =
        || !fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) && move_over(program, path).is_ok();
    if !(is_there || has_mode(program, Mode::Executable) && is_moved()) {
        write(path, &fs::read(program).map_err(unreadable)?, Mode::Executable)?;
    }
    Ok(digest)
}

/// The old file may be left at `from`. A plain rename over a file makes ext4 write the new one to disk first.
fn move_over(from: &Path, to: &Path) -> io::Result<()> {
    renameat_with(CWD, from, CWD, to, RenameFlags::EXCHANGE).or_else(|_| fs::rename(from, to))
}

/// Replaces the contents of a user's file, which keeps its permissions and any symbolic link to it.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    let found = fs::metadata(&path)?;
    if !found.is_file() || found.permissions().readonly() {
        return Err(io::Error::other(if found.is_file() { "it is read-only" } else { "it is not a regular file" }));
    }
    let mut file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(found.permissions())?;
    // Unlike a build's output, this cannot be made again if the machine stops.
    file.as_file().sync_data()?;
    Ok(file.into_temp_path().persist(&path)?)
}

pub fn holds(path: &Path, content: Digest, mode: Mode) -> bool {
    has_mode(path, mode) && Digest::of_file(path).is_ok_and(|found| found == content)
}

/// It stops at the first difference, which in a program that has changed comes early.
fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    const PIECE: u64 = 1 << 16;
    let next = |file: &File| {
        let mut piece = Vec::with_capacity(PIECE as usize);
        file.take(PIECE).read_to_end(&mut piece).map(|_| piece)
    };
    let (one, other) = (File::open(one)?, File::open(other)?);
    loop {
        let (piece, other_piece) = (next(&one)?, next(&other)?);
        if piece != other_piece || piece.is_empty() {
            return Ok(piece == other_piece);
        }
    }
}

fn has_mode(path: &Path, mode: Mode) -> bool {
    let fits = |found: fs::Metadata| found.is_file() && (mode == Mode::Data || found.permissions().mode() & 0o100 != 0);
    fs::metadata(path).is_ok_and(fits)
}

/// Writes beside `path` and renames, making the folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    // A rename would replace a device, a pipe, or a link such as /dev/stdout.
    let resolved = path.canonicalize();
    let path = resolved.as_deref().unwrap_or(path);
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let permissions = Permissions::from_mode(if mode == Mode::Executable { 0o777 } else { 0o666 });
    let mut file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).permissions(permissions).tempfile_in(folder)?;
    file.write_all(bytes)?;
    // Closed first, since a program that is open for writing cannot be run.
    Ok(file.into_temp_path().persist(path)?)
}
