//! How a connection ends.

use countersign_store::db::Store;
use tokio_util::sync::CancellationToken;

use super::*;
use crate::config::{self, Settings, Sources};

#[tokio::test]
async fn a_client_that_has_fallen_silent_is_let_go() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().canonicalize().unwrap().join(name);
    std::fs::create_dir(at("shop")).unwrap();
    let (store, file) = (Store::open(&at("data")).unwrap(), at("config.toml"));
    let sources =
        Sources { named: file.clone(), file, data: at("data"), workspace: Some(at("shop")), home: None };
    let settings = Settings::new(config::Config::default(), &sources).unwrap();
    let hub = Hub::open(sources, settings, store, DEFAULT_ADDRESS.parse().unwrap()).await.unwrap();

    let ((near, far), silent) = (tokio::io::duplex(64 * 1024), CancellationToken::new());
    let (config, door) =
        (config(host_key(&at("data")).unwrap(), MethodKind::Password), Door::Local { token: "token".into() });
    let conversation =
        tokio::spawn(converse(hub.clone(), config, near, door, None, silent.clone().cancelled_owned()));
    let mut client = russh::client::connect_stream(Arc::default(), far, local::Client).await.unwrap();
    assert!(client.authenticate_password("console", "token").await.unwrap().success());
    let connection = hub.connections.all().pop().unwrap();

    silent.cancel();
    conversation.await.unwrap();
    assert!(connection.closing.is_cancelled() && hub.connections.all().is_empty());
    assert!(client.channel_open_session().await.is_err());
}
