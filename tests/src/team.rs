//! A server, a project, a scripted model, and one person in each role.

use std::net::SocketAddr;

use tokio::sync::watch;

use crate::{Folder, Machine, Model, Person, Server};

pub struct Team {
    /// An admin.
    pub alice: Person,
    /// A member.
    pub bob: Person,
    /// A reviewer.
    pub rita: Person,
    /// A viewer.
    pub vic: Person,
    /// The default workspace, `shop`.
    pub project: Folder,
    pub server: Server,
    pub model: Model,
    pub machine: Machine,
    address: watch::Sender<SocketAddr>,
}

impl Team {
    pub async fn start() -> Self {
        Self::with_config("").await
    }

    pub async fn with_config(config: &str) -> Self {
        Self::on(Machine::default(), config).await
    }

    /// The scripted model's `[model]` table is added to the configuration.
    pub async fn on(machine: Machine, config: &str) -> Self {
        let model = Model::start().await;
        machine.configure(&format!("{config}\n{}", model.config()));
        Self::gather(machine, model).await
    }

    pub async fn without_model() -> Self {
        Self::gather(Machine::default(), Model::start().await).await
    }

    async fn gather(machine: Machine, model: Model) -> Self {
        let address = watch::Sender::new(SocketAddr::from(([127, 0, 0, 1], 0)));
        let [alice, bob, rita, vic] =
            ["alice", "bob", "rita", "vic"].map(|name| Person::new(name, address.subscribe()));
        machine.home.write(".ssh/id_ed25519.pub", alice.public_key());
        let server = Server::start(machine.program(SERVE)).await;
        address.send_replace(server.address);
        for (person, role) in [(&bob, "member"), (&rita, "reviewer"), (&vic, "viewer")] {
            let add = format!("user add {} --role {role}", person.name);
            alice.pipe(&add, person.public_key()).await.succeeds();
        }
        Self { alice, bob, rita, vic, project: machine.project.clone(), server, model, machine, address }
    }

    /// Somebody with a key that the server does not know.
    pub fn stranger(&self, name: &str) -> Person {
        Person::new(name, self.address.subscribe())
    }

    /// Edits the configuration, and waits until the server has taken it up.
    pub async fn reconfigure(&self, config: &str) {
        let applied = || self.server.log().matches("applied the new settings").count();
        let before = applied();
        self.machine.configure(&format!("{config}\n{}", self.model.config()));
        crate::eventually("the new settings apply", async || applied() > before).await;
    }

    /// `kill -9`, and a new server on the same data.
    pub async fn restart(&mut self) {
        self.restart_with("").await;
    }

    pub async fn restart_with(&mut self, options: &str) {
        self.server.crash();
        self.server = Server::start(self.machine.program(&format!("{SERVE} {options}"))).await;
        self.address.send_replace(self.server.address);
    }
}

const SERVE: &str = "--listen 127.0.0.1:0 --no-console";
