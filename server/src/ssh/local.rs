//! The control socket. It speaks SSH too, so local commands take the very path that remote ones do.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use countersign_store::Refusal;
use russh::MethodKind;
use russh::client::{self, Handle};
use russh::keys::PrivateKey;
use tokio::net::{UnixListener, UnixStream};

use super::login::Door;
use crate::hub::Hub;

const SOCKET: &str = "control.sock";
const TOKEN: &str = "control.token";

/// A socket's address holds about a hundred bytes, so on Linux it goes through the open folder.
fn address(data: &Path) -> io::Result<(File, PathBuf)> {
    let folder = File::open(data)?;
    let through = PathBuf::from(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&folder)));
    Ok((folder, if cfg!(target_os = "linux") { &through } else { data }.join(SOCKET)))
}

/// Binds at once, with a new token. The caller holds the data folder's lock.
pub fn listen(hub: Arc<Hub>, host_key: PrivateKey) -> io::Result<impl Future<Output = ()>> {
    let (data, token) = (&hub.sources.data, Arc::<str>::from(hex::encode(rand::random::<[u8; 32]>())));
    let mut file = tempfile::NamedTempFile::new_in(data)?;
    file.write_all(token.as_bytes())?;
    file.persist(data.join(TOKEN))?;
    let (_folder, path) = address(data)?;
    _ = fs::remove_file(&path);
    let (listener, config) = (UnixListener::bind(&path)?, super::config(host_key, MethodKind::Password));
    fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let door = Door::Local { token: token.clone() };
                    tokio::spawn(super::converse(
                        hub.clone(),
                        config.clone(),
                        stream,
                        door,
                        None,
                        std::future::pending(),
                    ));
                }
                Err(_) => tokio::time::sleep(super::GOODBYE).await,
            }
        }
    })
}

pub struct Client;

impl client::Handler for Client {
    type Error = russh::Error;

    /// Only the owner of the data folder can have made the socket.
    async fn check_server_key(
        &mut self,
        _: &russh::keys::PublicKeyOrCertificate,
    ) -> Result<bool, russh::Error> {
        Ok(true)
    }
}

/// Logs in to the server that uses this data folder, as its console.
pub async fn connect(data: &Path) -> Result<Handle<Client>, Refusal> {
    let reach = async {
        let (_folder, path) = address(data)?;
        io::Result::Ok((UnixStream::connect(path).await?, fs::read_to_string(data.join(TOKEN))?))
    };
    let (stream, token) = reach.await.map_err(|error| {
        Refusal::failed(format!(
            "no server answers in {} ({error}); start one, or name its folder with --data",
            data.display()
        ))
    })?;
    let mut server = client::connect_stream(Arc::default(), stream, Client).await.map_err(Refusal::failed)?;
    if server.authenticate_password("console", token).await.map_err(Refusal::failed)?.success() {
        return Ok(server);
    }
    Err(Refusal::forbidden(format!("the server refused the token in {}", data.join(TOKEN).display())))
}
