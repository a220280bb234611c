//! Certificates, security keys, and the limits on logging in.

use countersign_tests::{Link, Person, Team, connect, eventually};
use russh::keys::agent::AgentIdentity;
use russh::keys::signature::Signer;
use russh::keys::ssh_key::certificate::{Builder, CertType};
use russh::keys::ssh_key::public::{KeyData, SkEd25519};
use russh::keys::{Certificate, HashAlg, PrivateKey, PublicKey};
use sha2::{Digest, Sha256};

fn key_of(person: &Person) -> PrivateKey {
    PrivateKey::from_openssh(person.private_key()).unwrap()
}

fn certificate(authority: &Person, of: &Person, until: u64, amend: fn(&mut Builder)) -> Certificate {
    let mut builder = Builder::new([0; 16], key_of(of).public_key().key_data().clone(), 0, until).unwrap();
    amend(&mut builder);
    builder.sign(&key_of(authority)).unwrap()
}

#[tokio::test]
async fn a_certificate_lets_in_only_a_known_principal_while_its_authority_is_trusted() {
    const FAR_OFF: u64 = 1 << 33;
    let team = Team::start().await;
    let (authority, nina) = (team.stranger("authority"), team.stranger("nina"));
    let trust = format!("settings set connections.certificate_authorities '{}'", authority.public_key());
    team.alice.does(&trust).await;
    let for_nina: fn(&mut Builder) = |it| _ = it.valid_principal("nina");
    let good = certificate(&authority, &nina, FAR_OFF, for_nina);
    assert!(nina.log_in_with(good.clone()).await.is_none());
    team.alice.does("user add nina --role member --certificate").await;

    for bad in [
        certificate(&nina, &nina, FAR_OFF, for_nina),
        certificate(&authority, &nina, 1, for_nina),
        certificate(&authority, &nina, FAR_OFF, |it| _ = it.valid_principal("bob")),
        certificate(&authority, &nina, FAR_OFF, |it| _ = it.all_principals_valid()),
        certificate(&authority, &nina, FAR_OFF, |it| {
            _ = it.valid_principal("nina").unwrap().cert_type(CertType::Host)
        }),
        certificate(&authority, &nina, FAR_OFF, |it| {
            _ = it.valid_principal("nina").unwrap().critical_option("force-command", "whoami");
        }),
    ] {
        assert!(nina.log_in_with(bad).await.is_none());
    }
    assert!(nina.log_in().await.is_none());

    for revocation in ["settings unset connections.certificate_authorities", "user remove nina"] {
        team.alice.does(&trust).await;
        let link = nina.log_in_with(good.clone()).await.unwrap();
        team.alice.does(revocation).await;
        closes(&link).await;
    }
}

async fn closes(link: &Link) {
    eventually("the connection closes", async || link.is_closed()).await;
}

#[tokio::test]
async fn one_persons_limit_and_a_strangers_failures_keep_nobody_else_out() {
    let team = Team::with_config("[connections]\nper_person = 1").await;
    team.bob.does("whoami").await;
    closes(&team.bob.log_in().await.unwrap()).await;
    team.bob.does("whoami").await;

    let stranger = team.stranger("mallory");
    for _ in 0..12 {
        assert!(stranger.log_in().await.is_none());
    }
    team.server.logs("logins have failed").await;
    team.rita.run("whoami").await.prints("rita");
}

/// Signs as a FIDO token does, by OpenSSH's PROTOCOL.u2f.
struct Token(PrivateKey);

impl Token {
    const APPLICATION: &str = "ssh:";
    /// The flag that it was touched, and then its counter.
    const TOUCHED: [u8; 5] = [1, 0, 0, 0, 7];

    fn public_key(&self) -> PublicKey {
        let inner = *self.0.public_key().key_data().ed25519().unwrap();
        KeyData::SkEd25519(SkEd25519::new(inner, Self::APPLICATION)).into()
    }
}

impl russh::Signer for Token {
    type Error = russh::SendError;

    async fn auth_sign(
        &mut self,
        _: &AgentIdentity,
        _: Option<HashAlg>,
        request: Vec<u8>,
    ) -> Result<Vec<u8>, Self::Error> {
        let string = |bytes: &[u8]| [&u32::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat();
        let signed =
            [&Sha256::digest(Self::APPLICATION)[..], &Self::TOUCHED, &Sha256::digest(&request)].concat();
        let signature = Signer::sign(&self.0, &signed);
        let blob =
            [string(b"sk-ssh-ed25519@openssh.com"), string(signature.as_bytes()), Self::TOUCHED.into()];
        Ok([request, string(&blob.concat())].concat())
    }
}

#[tokio::test]
async fn a_security_key_logs_in_and_its_public_half_alone_does_not() {
    let team = Team::without_model().await;
    let (nina, eve) = (team.stranger("nina"), team.stranger("eve"));
    let key = Token(key_of(&nina)).public_key();
    team.alice.pipe("user add nina --role member", key.to_openssh().unwrap()).await.succeeds();

    for (holder, gets_in) in [(&eve, false), (&nina, true)] {
        let (mut link, mut token) = (connect(team.server.address).await, Token(key_of(holder)));
        let verdict = link.authenticate_publickey_with("anyone", key.clone(), None, &mut token).await;
        assert_eq!(verdict.unwrap().success(), gets_in);
    }
    team.alice.run("audit log").await.prints(&key.fingerprint(HashAlg::Sha256).to_string());
}
