//! Messages between crosscheck, a supervisor and its fork: JSON after its length, with descriptors.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Limits, os, sys};

/// A supervisor's orders. The command line travels as the supervisor's own, and the program's
/// descriptors beside this message. Paths are `OsString`s because serde takes only UTF-8 `Path`s.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub support: os::Support,
    pub env: Vec<(OsString, OsString)>,
    pub readable: Vec<OsString>,
    pub temp_dir: OsString,
    pub keep: Option<OsString>,
    pub limits: Limits,
    pub reaps_orphans: bool,
}

/// A supervisor's first reply. Its second and last is an `Ended`.
#[derive(Serialize, Deserialize)]
pub enum Start {
    /// Comes with a descriptor of the scratch folder.
    Running,
    /// Entering namespaces cannot be undone, so trying without them takes a new supervisor.
    NamespacesRefused(String),
    Failed(String),
}

pub fn send(
    mut socket: &UnixStream,
    message: &impl Serialize,
    fds: &[BorrowedFd],
) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    let frame = [&body.len().to_ne_bytes()[..], &body].concat();
    let sent = sys::send_with_fds(socket, &frame, fds)?;
    socket.write_all(&frame[sent..])
}

/// `None` once the other end has closed.
pub fn receive<T: DeserializeOwned>(
    mut socket: &UnixStream,
) -> io::Result<Option<(T, Vec<OwnedFd>)>> {
    let mut length = [0; size_of::<usize>()];
    let (received, fds) = sys::receive_with_fds(socket, &mut length)?;
    if received == 0 {
        return Ok(None);
    }
    socket.read_exact(&mut length[received..])?;
    let mut body = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut body)?;
    Ok(Some((serde_json::from_slice(&body)?, fds)))
}
