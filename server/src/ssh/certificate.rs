//! OpenSSH certificates: an authority vouches for a key, and the roster still says who may come in.

use countersign_store::UserName;
use russh::keys::ssh_key::{Algorithm, HashAlg};
use russh::keys::{Certificate, PublicKey};
use serde::Deserialize;

use super::keys::{fingerprint, read_key};

/// A certificate authority's public key, known by its fingerprint.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Authority(String);

impl TryFrom<String> for Authority {
    type Error = String;

    fn try_from(line: String) -> Result<Self, String> {
        read_key(&line)
            .map(|key| Self(fingerprint(&key)))
            .map_err(|problem| format!("an authority {problem}"))
    }
}

/// Whom the certificate names, and on whose word. The login name picks among its principals.
pub(super) fn vouched(
    certificate: &Certificate,
    login: &str,
    trusted: &[Authority],
) -> Result<(UserName, Authority), &'static str> {
    let signer = PublicKey::from(certificate.signature_key().clone());
    let authority = Authority(fingerprint(&signer));
    if !trusted.contains(&authority) {
        Err("its authority is not in certificate_authorities")
    } else if certificate.validate([&signer.fingerprint(HashAlg::Sha256)]).is_err()
        || !certificate.cert_type().is_user()
    {
        Err("it is not a user's certificate that is valid now")
    } else if certificate.signature().algorithm() == (Algorithm::Rsa { hash: None }) {
        Err("it is signed with SHA-1")
    } else if !certificate.critical_options().is_empty() {
        Err("it has critical options, which countersign cannot honour")
    } else if !certificate.valid_principals().iter().any(|principal| principal == login) {
        Err("the login name is not among its principals")
    } else {
        Ok((login.parse().map_err(|_| "the login name cannot be a person's")?, authority))
    }
}
