//! A running server's process, which dies with the test.

use std::net::SocketAddr;
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use crate::patience::poll;

pub struct Server {
    pub address: SocketAddr,
    process: Process,
}

struct Process {
    child: Child,
    /// Standard output and standard error, together.
    log: NamedTempFile,
}

impl Server {
    /// Waits until it accepts connections.
    pub async fn start(mut program: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let into_log = || log.as_file().try_clone().unwrap();
        let child = program.stdout(into_log()).stderr(into_log()).spawn();
        let mut process = Process { child: child.expect("build the countersign binary first"), log };
        let address = poll(async || {
            assert!(process.child.try_wait().unwrap().is_none(), "the server ended as it started");
            process.log().split_once("listening on ")?.1.split_once('\n')?.0.parse().ok()
        });
        Self { address: address.await.expect("the server never listened"), process }
    }

    pub fn pid(&self) -> u32 {
        self.process.child.id()
    }

    /// Everything that it has printed.
    pub fn log(&self) -> String {
        self.process.log()
    }

    pub async fn logs(&self, text: &str) {
        crate::eventually(&format!("the server logs {text:?}"), async || self.log().contains(text)).await;
    }

    /// Waits until it goes a tenth of a second without using the processor.
    #[cfg(target_os = "linux")]
    pub async fn rests(&self) {
        let path = format!("/proc/{}/stat", self.process.child.id());
        let ticks = || {
            let stat = std::fs::read_to_string(&path).unwrap();
            stat.split(' ').skip(13).take(2).collect::<Vec<_>>().join(" ")
        };
        crate::eventually("the server rests", async || {
            let before = ticks();
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            ticks() == before
        })
        .await;
    }

    /// No file can be written past this many bytes from now on, much as on a full disk.
    #[cfg(target_os = "linux")]
    pub fn limit_files(&self, bytes: Option<u64>) {
        use rustix::process::{Resource, Rlimit, prlimit};
        let limit = Rlimit { current: bytes, maximum: None };
        prlimit(Some(Pid::from_child(&self.process.child)), Resource::Fsize, limit).unwrap();
    }

    /// `kill -9`
    pub fn crash(&mut self) {
        self.process.kill();
    }

    /// `kill`
    pub async fn terminate(&mut self) -> ExitStatus {
        kill_process(Pid::from_child(&self.process.child), Signal::TERM).unwrap();
        poll(async || self.process.child.try_wait().unwrap()).await.expect("the server never ended")
    }
}

impl Process {
    fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap()).into_owned()
    }

    fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("-- the server printed\n{}", self.log());
        } else {
            assert!(!self.log().contains("panicked at"), "the server panicked:\n{}", self.log());
        }
    }
}
