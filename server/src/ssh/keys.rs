//! Keys: the server's own, and people's as they paste them.

use std::io::Write;
use std::path::Path;

use countersign_store::{Key, Refusal};
use russh::keys::ssh_key::{Algorithm, HashAlg, LineEnding};
use russh::keys::{PrivateKey, PublicKey};

pub fn fingerprint(key: &PublicKey) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

pub(super) fn describe(key: &PublicKey) -> Key {
    Key { fingerprint: fingerprint(key), line: key.to_string() }
}

/// The key in the data folder, made on first use.
pub fn host_key(data: &Path) -> Result<PrivateKey, Refusal> {
    let path = data.join("host_key");
    if !path.exists() {
        return new_key(&path);
    }
    let unreadable = |error| {
        format!(
            "cannot read the host key {}: {error}; restore it, or remove it to get a new one",
            path.display()
        )
    };
    russh::keys::load_secret_key(&path, None).map_err(|error| Refusal::failed(unreadable(error)))
}

/// Makes an Ed25519 key, and saves it whole or not at all, for this user's eyes only.
pub fn new_key(path: &Path) -> Result<PrivateKey, Refusal> {
    let make = || -> Result<PrivateKey, Box<dyn std::error::Error>> {
        let key = PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519)?;
        let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
        file.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(key)
    };
    make().map_err(|error| Refusal::failed(format!("cannot make the key {}: {error}", path.display())))
}

/// Reads `authorized_keys` text. Errors never quote it, in case it is a private key.
pub fn read_keys(text: &str) -> Result<Vec<Key>, Refusal> {
    if text.contains("PRIVATE KEY") {
        return Err(Refusal::failed(
            "that is a private key: keep it secret, and send the .pub file beside it",
        ));
    }
    let mut keys: Vec<Key> = Vec::new();
    for (number, line) in
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    {
        let key =
            describe(&read_key(line).map_err(|problem| Refusal::failed(format!("line {number} {problem}")))?);
        if !keys.iter().any(|known| known.fingerprint == key.fingerprint) {
            keys.push(key);
        }
    }
    if keys.is_empty() {
        Err(Refusal::failed("there is no public key; send a file such as ~/.ssh/id_ed25519.pub"))
    } else {
        Ok(keys)
    }
}

pub(super) fn read_key(line: &str) -> Result<PublicKey, &'static str> {
    let words: Vec<&str> = line.split_whitespace().collect();
    if let Ok(key) = PublicKey::from_openssh(&words.join(" ")) {
        return match key.algorithm() {
            Algorithm::Ed25519 | Algorithm::Ecdsa { .. } | Algorithm::Rsa { .. } => Ok(key),
            Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256 => Ok(key),
            _ => Err("is a kind of key that cannot log in here; use Ed25519, ECDSA, RSA or a security key"),
        };
    }
    if words.windows(2).any(|pair| PublicKey::from_openssh(&pair.join(" ")).is_ok()) {
        Err("has options, which countersign cannot honour; remove them if the key may have full access")
    } else {
        Err("is not a public key; it should look like `ssh-ed25519 AAAA… comment`")
    }
}
