//! The SSH server: on a TCP port for people, and on a socket in the data folder for the local program.

mod certificate;
mod channel;
mod identity;
mod inbound;
mod keys;
pub mod local;
mod login;
mod socket;
mod strangers;
#[cfg(test)]
mod tests;

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use countersign_store::Refusal;
use russh::keys::PrivateKey;
use russh::server::Config;
use russh::{Disconnect, MethodKind, MethodSet};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

pub use self::certificate::Authority;
pub use self::identity::INVITATION_PREFIX;
pub use self::keys::{fingerprint, host_key, new_key, read_keys};
use self::login::{Door, Login};
use self::socket::EagerSocket;
use self::strangers::{Place, Strangers};
use crate::hub::Hub;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:2222";
const LOGIN_DEADLINE: Duration = Duration::from_secs(60);
/// A client that answers nothing for this long is gone.
const SILENCE: Duration = Duration::from_mins(2);
/// The most that one connection has open.
const CHANNELS: usize = 32;
/// The most unread input that one channel holds.
const WINDOW: u32 = 256 * 1024;
/// How long terminals get to restore themselves before their connection is cut.
const GOODBYE: Duration = Duration::from_secs(1);

fn config(host_key: PrivateKey, method: MethodKind) -> Arc<Config> {
    let mut config = Config::default();
    config.server_id =
        russh::SshId::Standard(concat!("SSH-2.0-countersign_", env!("CARGO_PKG_VERSION")).into());
    config.methods = MethodSet::from(&[method][..]);
    config.keys = vec![host_key];
    // Keys cannot be guessed, and a delay would be paid for each other key in a person's agent.
    config.auth_rejection_time = Duration::ZERO;
    config.max_auth_attempts = 32;
    config.max_channels = CHANNELS;
    config.inactivity_timeout = None;
    config.keepalive_interval = Some(SILENCE / 4);
    // These only prompt an answer. The socket judges the silence.
    config.keepalive_max = 0;
    config.window_size = WINDOW;
    Arc::new(config)
}

pub async fn bind(address: &str) -> Result<TcpListener, Refusal> {
    TcpListener::bind(address).await.map_err(|error| {
        let advice = match error.kind() {
            ErrorKind::AddrInUse => "stop what uses it, or choose another",
            ErrorKind::PermissionDenied => "choose a port above 1023",
            _ => "give HOST:PORT",
        };
        Refusal::failed(format!("cannot listen on {address}: {error}; {advice} with --listen"))
    })
}

pub async fn listen(hub: Arc<Hub>, listener: TcpListener, host_key: PrivateKey) {
    let (config, strangers) = (config(host_key, MethodKind::PublicKey), Arc::new(Strangers::default()));
    loop {
        match listener.accept().await.and_then(|(stream, from)| Ok((EagerSocket::new(stream)?, from))) {
            Ok((stream, from)) => {
                let (place, door) =
                    (strangers.place(from.ip()).await, Door::Network(from, strangers.clone()));
                let silence = stream.silence();
                tokio::spawn(converse(hub.clone(), config.clone(), stream, door, Some(place), silence));
            }
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// One connection, from its greeting to its end.
async fn converse(
    hub: Arc<Hub>,
    config: Arc<Config>,
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    door: Door,
    place: Option<Place>,
    silence: impl Future<Output = ()>,
) {
    let (admitted, admission) = oneshot::channel();
    let login = Login::new(hub.clone(), door, admitted);
    let logging_in = async {
        let (handle, protocol) = russh::server::start_stream(config, stream, login).await.ok()?;
        let mut protocol = Box::pin(protocol);
        tokio::select! {
            biased;
            connection = admission => Some((handle, protocol, connection.ok()?)),
            _ = &mut protocol => None,
        }
    };
    let lost = place.as_ref().map(|place| place.lost.clone()).unwrap_or_default();
    let logged_in = timeout(LOGIN_DEADLINE, lost.run_until_cancelled(logging_in)).await;
    let Ok(Some(Some((handle, protocol, connection)))) = logged_in else {
        return place.map_or((), Place::fail);
    };
    drop(place);
    let _however_it_ends = connection.closing.clone().drop_guard();
    let closed = async {
        connection.closing.cancelled().await;
        connection.tasks.close();
        let goodbye = async {
            connection.tasks.wait().await;
            // The client reads what is left and hangs up by itself, unless it holds the connection open.
            sleep(GOODBYE / 5).await;
            let farewell = connection.farewell().unwrap_or_default().to_owned();
            _ = handle.disconnect(Disconnect::ByApplication, farewell, String::new()).await;
            std::future::pending::<()>().await;
        };
        _ = timeout(GOODBYE, goodbye).await;
    };
    tokio::select! {
        _ = protocol => {}
        () = closed => {}
        () = silence => {}
    }
    hub.connections.leave(&connection);
}
