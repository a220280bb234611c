//! An SSH connection, and a command that runs over it.

use std::net::SocketAddr;
use std::sync::Arc;

use russh::client::{self, Config, Handle, Msg};
use russh::keys::{Certificate, PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate};
use russh::{Channel, ChannelMsg, ChannelReadHalf};

use crate::Output;
use crate::patience::patiently;

pub type Link = Handle<Trusting>;

pub struct Trusting;

impl client::Handler for Trusting {
    type Error = russh::Error;

    async fn check_server_key(&mut self, _: &PublicKeyOrCertificate) -> Result<bool, russh::Error> {
        Ok(true)
    }
}

/// A connection that has yet to log in.
pub async fn connect(address: SocketAddr) -> Link {
    client::connect(Arc::default(), address, Trusting).await.expect("no server answers")
}

/// Nothing, if the server refuses the key. It may send `window` bytes more than have been read.
pub(super) async fn log_in(
    address: SocketAddr,
    login: &str,
    key: &Arc<PrivateKey>,
    window: u32,
) -> Option<Link> {
    let mut config = Config::default();
    (config.nodelay, config.window_size) = (true, window);
    let attempt = async {
        let mut link = client::connect(config.into(), address, Trusting).await.expect("no server answers");
        let verdict = link.authenticate_publickey(login, PrivateKeyWithHashAlg::new(key.clone(), None)).await;
        verdict.ok()?.success().then_some(link)
    };
    patiently(attempt).await.expect("logging in hangs")
}

pub(super) async fn log_in_with(
    address: SocketAddr,
    login: &str,
    key: &Arc<PrivateKey>,
    certificate: Certificate,
) -> Option<Link> {
    let mut link = connect(address).await;
    let verdict = patiently(link.authenticate_openssh_cert(
        login,
        PrivateKeyWithHashAlg::new(key.clone(), None),
        certificate,
    ))
    .await;
    verdict.expect("logging in hangs").ok()?.success().then_some(link)
}

/// Starts a command or a screen, and reads nothing of it. Nothing, if the server refuses another channel.
pub async fn start(link: &Link, line: &str, terminal: Option<(u32, u32)>) -> Option<Channel<Msg>> {
    let channel = link.channel_open_session().await.ok()?;
    if let Some((columns, rows)) = terminal {
        channel.request_pty(false, "xterm-256color", columns, rows, 0, 0, &[]).await.unwrap();
    }
    let started =
        if line.is_empty() { channel.request_shell(false).await } else { channel.exec(false, line).await };
    started.unwrap();
    Some(channel)
}

/// A command that has been sent, and may not have ended.
pub struct Running {
    command: String,
    reader: ChannelReadHalf,
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Running {
    pub(super) async fn start(channel: Channel<Msg>, who: &str, line: &str, input: Vec<u8>) -> Self {
        let (reader, writer) = channel.split();
        writer.exec(false, line).await.unwrap();
        // A command that refuses its input stops reading it.
        tokio::spawn(async move { writer.data_bytes(input).await.and(writer.eof().await) });
        Self {
            command: format!("{who}: {line}"),
            reader,
            status: None,
            stdout: Vec::new(),
            stderr: Vec::new(),
        }
    }

    /// Waits until the text is on standard output or standard error.
    pub async fn prints(&mut self, text: &str) {
        while ![&self.stdout, &self.stderr].iter().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
        {
            assert!(self.read().await, "expected {text:?} from {}", self.so_far());
        }
    }

    pub async fn ends(mut self) -> Output {
        while self.read().await {}
        self.so_far()
    }

    /// Whether there may be more.
    async fn read(&mut self) -> bool {
        match patiently(self.reader.wait()).await {
            None => panic!("gave up waiting for {}", self.so_far()),
            Some(None | Some(ChannelMsg::Close)) => return false,
            Some(Some(ChannelMsg::Data { data })) => self.stdout.extend(data),
            Some(Some(ChannelMsg::ExtendedData { data, .. })) => self.stderr.extend(data),
            Some(Some(ChannelMsg::ExitStatus { exit_status })) => {
                self.status = Some(exit_status.cast_signed())
            }
            Some(Some(_)) => {}
        }
        true
    }

    fn so_far(&self) -> Output {
        Output::new(self.command.clone(), self.status, &self.stdout, &self.stderr)
    }
}
